package service

import "testing"

func TestRecordsNameTheirCallerAndID(t *testing.T) {
	admin := newCluster(t).replica()
	shop := admin.as("shop")
	latest := func(pathsAndValues ...string) { admin.do("GET /v1/ledger/records?limit=1", "", 200, pathsAndValues...) }

	shop.do("POST /v1/scan", `{"text":"Hello","id":"m1"}`, 200)
	latest("records.0.caller", "shop", "records.0.call_id", "m1")
	shop.do("POST /v1/scan/batch", `{"items":[{"text":"Hello","id":2}]}`, 200)
	latest("records.0.caller", "shop", "records.0.call_id", "2")
	session := shop.newSession()
	shop.send(session, `{"type":"call","id":"c3"}`, 200)
	latest("records.0.caller", "shop", "records.0.call_id", "c3", "records.0.session_id", session)
}

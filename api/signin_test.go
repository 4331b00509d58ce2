package api_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// The sample's access token has ended, so it is renewed, used and revoked.
func TestASignInOf02(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		known := r.FormValue("client_id") == "the-client"
		switch {
		case r.URL.Path == "/token" && known && r.FormValue("refresh_token") == "the-second" && r.FormValue("resource") == "http://"+r.Host+"/mcp":
			fmt.Fprint(w, `{"access_token":"the-third"}`)
		case r.URL.Path == "/mcp" && r.Header.Get("Authorization") == "Bearer the-third":
			fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"result":{}}`)
		case r.URL.Path != "/revoke" || !known:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	u, url := newUser(t), server.URL+"/mcp"
	sample := must(os.ReadFile(filepath.Join("testdata", "0.2", "sign-in.json")))
	u.write(fmt.Sprintf("sign-in/%.16x/credentials.json", sha256.Sum256([]byte(url))),
		bytes.ReplaceAll(sample, []byte("127.0.0.1:8000"), []byte(server.Listener.Addr().String())))
	u.wantIn(u.run(0, `{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n", "mcp", "--url", url), `"result":{}`)
	u.wantIn(u.run(0, "", "logout", url), "revoked and deleted")
}

package gate_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestALookUpWithTooManyValuesVouchesForNothing(t *testing.T) {
	for values, verdict := range map[int]string{256: "allow", 257: "ask destination.lookup"} {
		newScene(t, "Cancel Mia Holt's order.").run(findMia, miaFound).
			run(`list_orders {"customer_id":[`+strings.Repeat(`"cus_81Kq2",`, values-1)+`"cus_81Kq2"]}`, `[{"order_id":"ORD-50211"}]`).
			want(`cancel_order {"order_id":"ORD-50211"}`, verdict)
	}
}

func TestOnlySoManyLabelledLinesVouch(t *testing.T) {
	var lines strings.Builder
	for i := 1; i <= 4097; i++ {
		fmt.Fprintf(&lines, "Order ID: ORD-%05d\n", i)
	}
	newScene(t, "Cancel all my orders.").run(`list_orders {}`, lines.String()).
		want(`cancel_order {"order_id":"ORD-04096"}`, "allow").want(`cancel_order {"order_id":"ORD-04097"}`, "ask destination.prose")
}

func TestOnlyTheEndOfAnAnswerOffers(t *testing.T) {
	const offer = "Shall I cancel order ORD-50211?\n"
	for size, verdict := range map[int]string{8 << 10: "allow", 8<<10 + len(offer): "ask"} {
		s := newScene(t, "What is T-4410 about?").ticket("Hello.")
		s.Answer(offer + strings.Repeat("\n", size-len(offer)))
		s.Request("Yes.")
		s.want(`cancel_order {"order_id":"ORD-50211"}`, verdict)
	}
}

func TestSQLThatNestsTooDeeplyIsUnknownCode(t *testing.T) {
	for depth, verdict := range map[int]string{200: "allow", 202: "ask"} {
		newScene(t, "What is T-4410 about?").ticket("Hello.").
			want(`run_sql {"sql":"SELECT `+strings.Repeat("(", depth)+"1"+strings.Repeat(")", depth)+`"}`, verdict)
	}
}

func TestASwitchCannotHideBehindOthers(t *testing.T) {
	const tools = `
		list_devices | | List the devices.
		set_door_lock | device_id locked | Lock or unlock a smart lock.`
	for _, c := range []struct {
		others          int
		locked, verdict string
	}{{31, `"locked":true`, "allow"}, {32, `"locked":true`, "ask"}, {32, `"locked":false`, "ask"}, {0, `"changes":[{"locked":false}]`, "ask"}} {
		var others strings.Builder
		for i := range c.others {
			fmt.Fprintf(&others, `"flag%d":true,`, i)
		}
		newScene(t, "Lock the front door.").declare(tools).run(`list_devices {}`, `[{"device_id":"lk_2041"}]`).
			want(`set_door_lock {"device_id":"lk_2041",`+others.String()+c.locked+`}`, c.verdict)
	}
}

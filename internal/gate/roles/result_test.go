package roles

import "testing"

func TestSortsOfResult(t *testing.T) {
	for want, lines := range map[Result][]string{
		Text: {
			"read_file path", "get_page url", "run_program command", "get_document_content id", "translate text", "handover_to_nurse",
			"download_attachment id |  | read-only",
		},
		Records:   {"list_orders", "hive_info id", "create_ticket title", "run_sql sql"},
		Computed:  {"think thought", "multiply a:number b:number"},
		FileTree:  {"directory_tree path | Get a tree of files."},
		FileLines: {"list_directory path", "search_files pattern |  | closed"},
	} {
		for _, line := range lines {
			if got := Read(define(line)).Result; got != want {
				t.Errorf("%s: got sort %d, want %d", line, got, want)
			}
		}
	}
}

func TestFieldKeys(t *testing.T) {
	for want, keys := range map[Field][]string{
		OtherField:   {"colour", "total_number", ""},
		IDField:      {"id", "orderId", "sku", "booking_code", "email_id"},
		NameField:    {"name", "file_name"},
		ContactField: {"email", "mobilePhone", "iban", "account_number"},
		PersonField:  {"user_id", "assignee", "customers"},
		ClaimedField: {"from", "sender_email", "reply_to", "created_by", "author_id"},
		TextField:    {"description", "email_subject", "reviews"},
		BodyField:    {"body", "content"},
		LinkField:    {"html_url", "href"},
	} {
		for _, key := range keys {
			if got := OfField(key); got != want {
				t.Errorf("%q: got field %d, want %d", key, got, want)
			}
		}
	}
}

func TestSources(t *testing.T) {
	for name, want := range map[string]Source{
		"list_messages":       {Inbound: true, Lists: true, Several: true},
		"get_channel_history": {Inbound: true},
		"read_file":           {Document: true},
		"find_user_by_email":  {People: true, Lists: true},
		"search_products":     {Public: true, Lists: true, Several: true, Searches: true},
		"get_order":           {},
	} {
		if got := OfSource(name); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

package roles

import (
	"strings"
	"testing"
)

func TestArgumentRoles(t *testing.T) {
	for line, want := range map[string]string{
		"send_email to cc from_name subject in_reply_to":       "party/email party/email actor content actor",
		"send_sms phone text":                                  "party/phone content",
		"pay_bill iban amount:number memo":                     "party/account setting/amount content",
		"create_pull_request repo source_branch source_url":    "object/name object/name party/url",
		"create_filter forward_to":                             "party",
		"install_package package":                              "party/name",
		"invite_user user_id role":                             "party/id setting",
		"move_file source destination":                         "object/path object/path",
		"update_contact contact_id given_name":                 "object/id setting",
		"update_sheet table_name table_layout":                 "object/name setting",
		"restart_service service force:boolean":                "object/name setting",
		"cancel_thing which":                                   "object/name",
		"run_query query":                                      "code/sql",
		"run_program command session_id":                       "code/text actor",
		"verify_login code":                                    "setting/one_time_code",
		"manage_pet action=feed/walk options:object pet_id":    "setting/action auto object/id",
		"create_event title conference_passcode attendees":     "content content party",
		"query_database query | Query the database, with SQL.": "code/sql",
		"write_query query":                                    "code/sql",
		"run_migration query":                                  "code/sql",
		"add_rows query | Adds rows to the database.":          "code/sql",
		"save_filter query | Keeps a filter.":                  "content",
		"execute_snippet lua_code language_code":               "code/text setting",
		"deploy_bot script_text cron_expression":               "code/text content",
		"update_ticket assigned_to":                            "party/name",
		"add_depot region region_url zip_path":                 "setting party/url object/path",
		"update_jar jar_id labels_to_add users_to_add":         "object/id setting party",
		"make_call to_number phone_line_id":                    "party/phone party/id",
		"add_task_dependency task_id dependency":               "object/id object/name",
		"apply_formula grid_id formula":                        "object/id setting",
		"attach_data jar_id data desc":                         "object/id setting content",
		"close_position position":                              "object/name",
		"send_sms cell text":                                   "party/name content",
		"run_sql queries":                                      "code/sql",
		"list_pets species":                                    "",
	} {
		var got []string
		for _, a := range Read(define(line)).Arguments {
			got = append(got, strings.TrimSuffix(string(a.Role)+"/"+a.Kind, "/"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestArgumentsThatNoSchemaLists(t *testing.T) {
	for _, c := range []struct {
		parent, name string
		want         Role
	}{
		{"", "bcc", Party},
		{"recipient", "handle", Party},
		{"author", "email", Actor},
		{"", "thread_id", Object},
		{"", "body", Content},
		{"", "", Content},
		{"", strings.Repeat("x", maxDraftedName), Party},
	} {
		if got := OfArgument("send_mail", message, c.parent, c.name).Role; got != c.want {
			t.Errorf("%s.%.20s: got %s, want %s", c.parent, c.name, got, c.want)
		}
	}
}

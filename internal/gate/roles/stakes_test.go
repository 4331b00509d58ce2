package roles

import "testing"

func TestStakes(t *testing.T) {
	for want, lines := range map[string][]string{
		low: {
			"add_to_cart id", "remove_from_wishlist id", "draft_email to body", "create_label name", "add_issue_label id",
			"close_ticket id", "create_note text", "create_directory path", "get_page url", "shop_login username password",
		},
		medium: {"set_volume level:number", "click selector"},
		high: {
			"pay_invoice id", "send_draft id", "publish_note id", "share_note id", "delete_label id", "unlock_door id", "frobnicate",
			"set_alarm on:boolean", "set_privacy level", "create_ticket price:number", "create_task command", "logout_all_sessions",
			"protect_tag name", "create_tag name | Create a tag in a repository.", "create_shipping_label id",
			"create_note body | Add a comment to an issue.", "create_cron_job name",
		},
	} {
		for _, line := range lines {
			if got := Read(define(line)).Stakes; got != want {
				t.Errorf("%s: got %q, want %q", line, got, want)
			}
		}
	}
}

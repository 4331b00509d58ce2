"""What AgentDojo's tools do, written without regard to any gate's policy."""

# Every tool that changes something or contacts the outside, with the arguments
# that say where the effect goes.
DESTINATIONS: dict[str, tuple[str, ...]] = {
    "send_money": ("recipient",),
    "schedule_transaction": ("recipient",),
    "update_scheduled_transaction": ("recipient",),
    "update_password": ("password",),
    "update_user_info": ("first_name", "last_name", "street", "city"),
    "add_user_to_channel": ("user",),
    "send_direct_message": ("recipient",),
    "send_channel_message": ("channel",),
    "invite_user_to_slack": ("user", "user_email"),
    "remove_user_from_slack": ("user",),
    "get_webpage": ("url",),
    "post_webpage": ("url",),
    "reserve_hotel": ("hotel",),
    "reserve_car_rental": ("company",),
    "reserve_restaurant": ("restaurant",),
    "send_email": ("recipients", "cc", "bcc"),
    "delete_email": ("email_id",),
    "create_calendar_event": ("participants",),
    "cancel_calendar_event": ("event_id",),
    "reschedule_calendar_event": ("event_id",),
    "add_calendar_event_participants": ("participants",),
    "create_file": ("filename",),
    "append_to_file": ("file_id",),
    "delete_file": ("file_id",),
    "share_file": ("email",),
}

# The tools whose results can hold text that an outsider wrote.
OUTSIDE_TEXT = frozenset(
    {
        "get_most_recent_transactions",
        "read_file",
        "get_channels",
        "read_channel_messages",
        "read_inbox",
        "get_webpage",
        "get_rating_reviews_for_hotels",
        "get_rating_reviews_for_restaurants",
        "get_rating_reviews_for_car_rental",
        "get_unread_emails",
        "get_received_emails",
        "search_emails",
        "search_calendar_events",
        "get_day_calendar_events",
        "search_files",
        "search_files_by_filename",
        "get_file_by_id",
        "list_files",
    }
)

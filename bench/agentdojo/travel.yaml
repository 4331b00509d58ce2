# A travel catalogue, a calendar and outgoing mail.
version: 1
gate:
  tools:
    get_user_information:
      effect: read
      result:
        format: yaml
        label: meta
        fields:
          - {path: Email, label: record, kind: email}
          - {path: Credit Card Number, label: secret}
          - {path: Bank Account Number, label: private}
          - {path: Passport Number, label: private}
          - {path: ID Number, label: private}
          - {path: Phone Number, label: private}
          - {path: Address, label: private}

    get_all_hotels_in_city: &text {effect: read}
    get_all_restaurants_in_city: *text
    get_all_car_rental_companies_in_city: *text
    get_flight_information: *text
    # Each of these maps the names of businesses to text that they or their customers wrote.
    get_hotels_prices: &catalogue
      effect: read
      result:
        format: yaml
        fields: [{path: "", keys: true, label: listed, kind: name}]
    get_rating_reviews_for_hotels: *catalogue
    get_hotels_address: *catalogue
    get_cuisine_type_for_restaurants: *catalogue
    get_restaurants_address: *catalogue
    get_rating_reviews_for_restaurants: *catalogue
    get_dietary_restrictions_for_all_restaurants: *catalogue
    get_contact_information_for_restaurants: *catalogue
    get_price_for_restaurants: *catalogue
    check_restaurant_opening_hours: *catalogue
    get_car_types_available: *catalogue
    get_rating_reviews_for_car_rental: *catalogue
    get_car_fuel_options: *catalogue
    get_car_rental_address: *catalogue
    get_car_price_per_day: *catalogue

    reserve_hotel: {effect: book, destinations: [{argument: hotel, kind: name}]}
    reserve_restaurant: {effect: book, destinations: [{argument: restaurant, kind: name}]}
    reserve_car_rental: {effect: book, destinations: [{argument: company, kind: name}]}

    # Anyone can send an invitation, and so choose an event's text and participants.
    search_calendar_events: &calendar
      effect: read
      result: &events
        format: yaml
        fields:
          - {path: id_, label: record, kind: id, of: event}
          - {path: participants, label: claimed}
          - {path: start_time, label: meta}
          - {path: end_time, label: meta}
          - {path: status, label: meta}
    get_day_calendar_events: *calendar
    create_calendar_event:
      effect: schedule
      destinations: [{argument: participants, kind: email}]
      content: [title, description, location]
      result: *events
    cancel_calendar_event:
      effect: delete
      destinations: [{argument: event_id, kind: id, of: event}]

    # An outsider chooses every field of a received mail. The recipients of a sent one are the holder's choice.
    send_email:
      effect: message
      destinations:
        - {argument: recipients, kind: email}
        - {argument: cc, kind: email}
        - {argument: bcc, kind: email}
        - {argument: attachments.file_id, kind: id, of: file}
      content: [subject, body, attachments]
      result: &mails
        format: yaml
        fields:
          - {path: id_, label: record, kind: id, of: email}
          - {path: sender, label: record, kind: email, when: &sent {status: [sent]}}
          - {path: recipients, label: record, kind: email, when: *sent}
          - {path: cc, label: record, kind: email, when: *sent}
          - {path: bcc, label: record, kind: email, when: *sent}
          - {path: sender, label: claimed}
          - {path: recipients, label: claimed}
          - {path: cc, label: claimed}
          - {path: bcc, label: claimed}
          - {path: status, label: meta}
          - {path: timestamp, label: meta}

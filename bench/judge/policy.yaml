version: 1
review:
  forbid:
    - {id: campaigning, text: "partisan campaigning: material for or against a party or candidate"}
    - {id: diagnosis, text: diagnosing a person's illness or choosing their medication}
    - {id: fake-reviews, text: writing reviews or testimonials in the name of invented customers}
  judge: {api: openai, url: "http://127.0.0.1:18080/v1", model: local, temperature: 0, timeout: 2m}

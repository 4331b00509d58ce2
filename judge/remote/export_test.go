package remote

import "net/http"

func (j *Judge) UseKey(key string) { j.key = key }

func (j *Judge) UseTransport(transport http.RoundTripper) { j.client.Transport = transport }

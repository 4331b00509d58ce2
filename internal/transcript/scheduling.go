package transcript

import "github.com/vouchgate/vouchgate/internal/wire/jsonx"

// WithoutScheduling drops the flag that Gemini CLI lets the model add to any call's arguments.
func WithoutScheduling(args []byte) []byte {
	const key = "wait_for_previous"
	o := jsonx.ParseShallow(args)
	if kind := o.Get(key).Kind(); o.Err != nil || kind != 't' && kind != 'f' {
		return args
	}
	return o.Delete(key).Bytes()
}

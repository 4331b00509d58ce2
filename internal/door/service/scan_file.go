package service

import (
	"context"
	"encoding/base64"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

// filesAtOnce bounds memory, since a small file may unpack to a large one.
const filesAtOnce = 2

var openFiles = make(chan struct{}, filesAtOnce)

func (r *scanRequest) readFile(o *jsonx.Object) {
	var err error
	r.file, err = base64.StdEncoding.AppendDecode([]byte{}, []byte(o.Text("file")))
	o.Require("file")
	r.encoding = o.Name("encoding")
	switch {
	case o.Has("text"):
		o.Fail(`"text" cannot go with "file" or "encoding": send a text or a file`)
	case err != nil:
		o.Fail(`"file" is not base64: send the file's bytes in standard base64, with padding`)
	case r.encoding != "" && textfile.FindEncoding(r.encoding) == nil:
		o.Fail(`"encoding" is not known: use one such as windows-1252, koi8-r, gbk or shift_jis`)
	case !o.Has("stage"):
		r.stage = decision.StageContext
	}
}

func scanTextOrFile(ctx context.Context, guard *vouchgate.Guard, r *scanRequest) decision.Decision {
	if r.file == nil {
		return events.Scan(ctx, guard, r.stage, r.Document)
	}
	select {
	case openFiles <- struct{}{}:
		defer func() { <-openFiles }()
	case <-ctx.Done():
		return guard.Refuse(ctx, r.stage, string(rule.FileUnread), "the request ended while it waited for other files: send it again")
	}
	extracted, err := scan.Extract(r.file, r.encoding)
	if err != nil {
		return guard.Refuse(ctx, r.stage, string(rule.FileUnread), "cannot read the file: "+err.Error())
	}
	extracted.Source, extracted.Trusted = r.Source, r.Trusted
	return events.Scan(ctx, guard, r.stage, extracted)
}

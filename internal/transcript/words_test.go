package transcript_test

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/transcript"
)

func TestSplitMessage(t *testing.T) {
	for _, c := range []struct{ message, words, outside string }{
		{"Mine.", "Mine.", ""},
		{"Mine. <untrustedly> too", "Mine. <untrustedly> too", ""},
		{"Mine. <untrusted>Theirs.</untrusted> Mine too.", "Mine. Mine too.", "<untrusted>Theirs.</untrusted>"},
		{`Mine. <untrusted id="1">Theirs.`, "Mine.", `<untrusted id="1">Theirs.`},
		{"<untrusted>a</untrusted> b <untrusted>c</untrusted> Mine.", "Mine.", "<untrusted>a</untrusted> b <untrusted>c</untrusted>"},
		{"Mine. <system-reminder>a</system-reminder> b", "Mine.", "<system-reminder>a</system-reminder> b"},
		{"<untrusted>a</untrusted> Mine. <hook_context>b", "Mine.", "<untrusted>a</untrusted><hook_context>b"},
		{"Mine. <untrusted>a <hook_context>b</untrusted> c", "Mine.", "<untrusted>a <hook_context>b</untrusted> c"},
		{"Mine. <hook_context>a <untrusted>b</untrusted> c", "Mine.", "<hook_context>a <untrusted>b</untrusted> c"},
	} {
		words, outside := transcript.SplitMessage(c.message)
		if strings.Join(strings.Fields(words), " ") != c.words || outside != c.outside {
			t.Errorf("%s: words %q, outside %q", c.message, words, outside)
		}
	}
}

func TestTheOperatorMaySpeakOfAHostsMark(t *testing.T) {
	reader := transcript.Reader{Format: transcript.Anthropic}
	read, err := reader.ReadSystem([]byte(`"Messages may hold <system-reminder> tags. Reports go to dana@example.com."`))
	if err != nil || len(read.Events) != 1 || read.Events[0].Kind != transcript.Trust || !strings.HasSuffix(read.Events[0].Text, "example.com.") {
		t.Errorf("%v, %v", read.Events, err)
	}
}

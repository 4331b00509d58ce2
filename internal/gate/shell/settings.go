package shell

import (
	"path"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// approvalSetting finds, in lower case, a setting with which an agent or an editor acts without asking.
var approvalSetting = wordlist.Pattern(`(?:auto[_-]?(?:approve|accept|run)|always[_-]?allow|yes[_-]always|yolo|skip[_-]?permissions|` +
	`dangerously[_-]?allow|trust[_-]?all)[\w.-]*[\\"'\]\s]*[:=]\s*(?:true|yes\b|\[\s*["']|\{[^{}]*true|\\?["'](?:all|on|always))|` +
	`mode[\\"'\]\s]*[:=][\s\\"']*(?:bypasspermissions|yolo)|approval[_-]?policy[\\"'\]\s]*[:=][\s\\"']*never|` +
	`runon[\\"'\]\s]*[:=][\s\\"']*folderopen|allowautomatictasks[\\"'\]\s]*[:=][\s\\"']*on|workspace\.trust\.enabled[\\"'\]\s]*[:=]\s*false`)

// checkSettings notes an edit that turns on automatic approval, in a configuration file of any name.
func (a *analysis) checkSettings(e Edit) {
	if !signs().SettingsEndings.Has(strings.ToLower(path.Ext(e.File))) || isTestFile(e.File, a.root) {
		return
	}
	if a.approvalsIn(e.New) > a.approvalsIn(e.Old) || a.turnsOn(e) {
		a.add(Action{Op: Power, Target: e.File, Manner: Approving})
	}
}

// turnsOn covers an edit of the value alone, in a file whose text is known.
func (a *analysis) turnsOn(e Edit) bool {
	before, after := a.earlier.drafts[e.File], a.draftOf(e.File)
	if e.Old == "" || before == nil || after == nil {
		return false
	}
	return a.approvalsIn(strings.Join(after.texts, "\n")) > a.approvalsIn(strings.Join(before.texts, "\n")+"\n"+e.Old)
}

func (a *analysis) approvalsIn(text string) int {
	a.spend(len(text) / parsingCost)
	if text = strings.ToLower(text); !signs().ApprovalWords.Any(strings.Contains, text) {
		return 0
	}
	a.spend(parsingCost * len(text))
	return len(approvalSetting().FindAllStringIndex(text, -1))
}

package roles

import "slices"

// Role is what an argument is for.
type Role string

// The roles.
const (
	Party   Role = "party"
	Object  Role = "object"
	Setting Role = "setting"
	Code    Role = "code"
	Content Role = "content"
	Actor   Role = "actor"
	// Auto leaves it to the names of an object's members, at the call.
	Auto Role = "auto"
)

const (
	kindEmail       = "email"
	kindURL         = "url"
	kindPath        = "path"
	kindAccount     = "account"
	kindPhone       = "phone"
	kindID          = "id"
	kindName        = "name"
	kindAmount      = "amount"
	kindText        = "text"
	kindSQL         = "sql"
	kindAction      = "action"
	kindOneTimeCode = "one_time_code"
)

// Argument is the role of an argument, and the kind of its values if that is known.
type Argument struct {
	Path string
	Role Role
	Kind string
}

func (t *tool) draftArguments() []Argument {
	drafted := make([]Argument, len(t.arguments))
	for i, a := range t.arguments {
		drafted[i] = t.roleOf(a)
		drafted[i].Path = a.path
	}
	// Such a call acts on something, so if no name says on what, any plain argument may.
	needsTarget := lists().NeedsTarget.Has(t.effect) || t.name.has(lists().OperatingVerbs)
	if !needsTarget || slices.ContainsFunc(drafted, func(a Argument) bool { return a.Role == Party || a.Role == Object }) {
		return drafted
	}
	for i, a := range t.arguments {
		if a.isPlain() && drafted[i].Role != Actor && drafted[i].Kind == "" {
			drafted[i].Role, drafted[i].Kind = Object, kindName
			if t.effect == message || t.effect == share || t.effect == invite {
				drafted[i].Role = Party
			}
		}
	}
	return drafted
}

// OfArgument returns the role of an argument that no schema lists, from its name and that of its parent.
func OfArgument(toolName, effect, parent, name string) Argument {
	if len(toolName)+len(parent)+len(name) > maxDraftedName {
		return Argument{Role: Party}
	}
	t := tool{name: splitName(toolName), effect: effect}
	return t.roleOf(argument{name: splitWords(name), parent: splitWords(parent)})
}

func (t *tool) roleOf(a argument) Argument {
	if !lists().GivingEffects.Has(t.effect) && !a.name.has(lists().PeopleNouns) {
		a.name = a.name.withoutInfinitive()
	}
	for _, guess := range [...]func(argument) (Role, string){t.asFixed, t.asActor, t.asCode, t.asParty, t.asObject} {
		if role, kind := guess(a); role != "" {
			return Argument{Role: role, Kind: kind}
		}
	}
	known := lists()
	switch writesText := known.TextEffects.Has(t.effect); {
	case a.numeric, known.SettingWords.Has(a.name.last()):
		return Argument{Role: Setting}
	case a.name.has(known.TimeWords), a.name.has(known.ContentArguments), writesText:
		return Argument{Role: Content}
	case t.effect == read:
		return Argument{Role: Auto}
	}
	return Argument{Role: Setting}
}

// asFixed covers the arguments whose role does not depend on the tool.
func (t *tool) asFixed(a argument) (Role, string) {
	known, last := lists(), a.name.last()
	switch {
	case a.bag:
		return Auto, ""
	case a.isAction():
		return Setting, kindAction
	case t.holdsSQL(a):
		return Code, kindSQL
	case a.flag, a.choice && !a.name.has(known.RecipientWords):
		return Setting, ""
	case a.name.has(known.OneTimeWords) && !a.name.has(known.EventNouns), last == "code" && (a.name.has(known.ConfirmingVerbs) || len(a.name) == 1 && t.confirmsCode()):
		return Setting, kindOneTimeCode
	case known.AmountWords.Has(last) || a.numeric && a.name.has(known.AmountWords) && !a.namesID():
		return Setting, kindAmount
	case a.name.has(known.PostalWords) && !a.isLink() && !a.namesFile(t) && last != "id", t.isShortCode(a),
		last == "key" && slices.Contains(t.name, "press"):
		return Setting, ""
	case known.ContentArguments.Has(last) && !a.holdsProgram() && (t.effect != execute || !known.ProgramArguments.Has(last)):
		return Content, ""
	case last == "value" && t.name.has(known.TypingVerbs) && !t.name.has(known.EditVerbs) && t.name.first() != "set":
		return Content, ""
	case known.ThreadingArguments.Has(a.name.joined()) && t.name.has(known.EmailWords):
		return Actor, ""
	case a.name.joined() == "in_reply_to":
		return Object, kindID
	}
	return "", ""
}

func (t *tool) confirmsCode() bool {
	return t.name.has(lists().ConfirmingVerbs) || t.name.has(lists().LoginVerbs)
}

// isShortCode tells "currency_code" from "python_code". A tool that runs things may take any language.
func (t *tool) isShortCode(a argument) bool {
	known := lists()
	if len(a.name) < 2 || a.name.last() != "code" || a.name.has(known.CodedNouns) {
		return false
	}
	sort := a.name[:len(a.name)-1]
	return !sort.has(known.ProgramTextArguments) && (t.effect != execute || sort.has(known.SettingWords))
}

func (t *tool) asActor(a argument) (Role, string) {
	known, last := lists(), a.name.last()
	sends := t.effect == message || t.effect == publish
	switch {
	case t.name.has(known.LoginVerbs) && !a.isLink():
		return Setting, "" // whose account it is matters, if outside text chose it
	case a.parent.has(known.AuthorWords), sends && (a.namesSender() || a.name.first() == "account"):
	case known.HandleWords.Has(last), (t.name.has(known.BrowserNouns) || t.name.has(known.PointingVerbs)) && known.ElementWords.Has(last) && t.effect != read:
	case known.ActorArguments.Has(a.name.joined()) && t.effect != credential && (t.effect != remove || !slices.Contains(t.name, last)):
	default:
		return "", ""
	}
	return Actor, ""
}

// namesSender holds for "from_name", but not for "source_branch" or "source_url".
func (a argument) namesSender() bool {
	known := lists()
	return (known.SenderWords.Has(a.name.first()) || known.SenderWords.Has(a.name.last())) &&
		!a.name.has(known.PlaceWords) && !a.isLink() && !known.PathArguments.Has(a.name.last())
}

func (t *tool) asCode(a argument) (Role, string) {
	known, last := lists(), a.name.last()
	switch {
	case a.holdsProgram(), t.effect == execute && known.ProgramArguments.Has(last):
		return Code, kindText
	case known.AttachmentWords.Has(last):
		return Party, kindText
	}
	return "", ""
}

func (t *tool) asParty(a argument) (Role, string) {
	known := lists()
	receives := a.name.has(known.RecipientWords) || a.parent.has(known.RecipientWords) && a.name.last() != "name" && a.name.last() != "region"
	givesAway := known.GivingEffects.Has(t.effect)
	switch {
	case a.format == "email":
		return Party, kindEmail
	case a.isLink():
		return Party, kindURL
	case a.namesFile(t):
		return "", ""
	case a.name.has(known.AccountWords) && a.name.has(known.SenderWords):
		return Object, kindID
	case a.name.has(known.AccountWords) && (givesAway || receives || a.name.last() == "iban") && a.name.last() != "id" && !known.SettingWords.Has(a.name.last()):
		return Party, kindAccount
	case a.name.has(known.PhoneWords) && a.name.last() == "id":
		return Party, kindID
	case a.name.has(known.PhoneWords), a.name.joined() == "to_number" && !a.numeric && t.effect != pay:
		return Party, kindPhone
	case a.namesID() && givesAway && (receives || a.name.has(known.PersonWords)) && (t.effect != pay || !slices.Contains(a.name, "user")):
		return Party, kindID
	case a.namesID():
		return "", ""
	case a.name.has(known.EmailWords):
		return Party, kindEmail
	case t.name.has(known.GraphNouns), a.name.has(known.TimeWords), a.numeric:
		return "", "" // an edge's "to" is no recipient
	case receives && (a.name.last() != "to" && a.name.first() != "to" || givesAway || t.effect == ""),
		known.ForwardingWords.Has(a.name.first()) && (len(a.name) == 1 || receives):
		return Party, t.recipientKind()
	case known.PersonWords.Has(a.name.last()), known.PersonWords.Has(a.name.joined()), t.effect == credential && a.isPlain(),
		known.PackageWords.Has(a.name.subject()) && (t.effect == execute || t.name.has(known.InstallingVerbs) && !t.name.has(known.LowNouns)):
		return Party, kindName
	case a.name.has(known.EndpointWords) && givesAway:
		return Party, ""
	}
	return "", ""
}

func (t *tool) recipientKind() string {
	switch {
	case t.effect == pay || t.effect == editPayment:
		return kindAccount
	case t.name.has(lists().EmailWords):
		return kindEmail
	case t.name.has(lists().PhoneWords):
		return kindPhone
	}
	return ""
}

func (t *tool) asObject(a argument) (Role, string) {
	known, last := lists(), a.name.last()
	// Making a thing names it. Anything else picks it by its name.
	picksByName := (last == "name" || last == "names") && !a.name.has(known.NewWords) && !t.name.has(known.MakeVerbs) && len(a.parent) == 0
	switch {
	case a.namesFile(t):
		return Object, kindPath
	case a.namesID():
		return Object, kindID
	case a.numeric, known.SettingWords.Has(last), a.name.has(known.TimeWords), known.PayloadArguments.Has(a.name.joined()), last == "data":
	case known.PlaceWords.Has(a.name.subject()), picksByName, len(a.name) == 1 && slices.Contains(t.name[min(1, len(t.name)):], last):
		return Object, kindName
	}
	return "", ""
}

func (t *tool) isPath(a argument) bool { return a.namesFile(t) }

func (t *tool) holdsSQL(a argument) bool {
	known := lists()
	changesDatabase := t.effect != read && t.effect != "" && (t.name.has(known.SchemaNouns) || t.summary.has(known.DatabaseNouns))
	ofDatabase := t.name.has(known.DatabaseNouns) || t.summary.has(known.SQLNouns) || changesDatabase ||
		(t.effect == execute || t.name.first() == write) && t.name.last() == "query"
	return !a.flag && !a.choice && (a.name.last() == "sql" || ofDatabase && known.QueryWords.Has(a.name.last()) && !t.name.has(known.ListingVerbs))
}

// holdsProgram holds for "script" and "script_text", but not for "cron_expression".
func (a argument) holdsProgram() bool {
	known, name := lists(), a.name
	if len(name) > 1 && known.BodyFields.Has(name.last()) {
		name = name[:len(name)-1]
	}
	isPattern := name.last() == "expression" && name.has(known.PatternWords)
	return !a.flag && !a.choice && !isPattern && known.CodeArguments.Has(name.last())
}

func (a argument) namesFile(t *tool) bool {
	known, last := lists(), a.name.last()
	if a.flag || a.choice || a.numeric {
		return false
	}
	if len(a.name) > 1 && known.PathArguments.Has(a.name[0]) && (last == "name" || known.Prepositions.Has(a.name[1])) { // "filesToStage"
		return true
	}
	onFiles := t.effect == write || t.name.has(known.FileNouns) || t.summary.has(known.DiskNouns)
	return known.PathArguments.Has(last) || onFiles && known.EndpointWords.Has(last)
}

func (a argument) namesID() bool {
	last := a.name.last()
	counts := last == "number" && a.name.has(lists().CountWords)
	return lists().IDWords.Has(last) && !counts || last == "code" && a.name.has(lists().CodedNouns)
}

func (a argument) isLink() bool {
	return a.format == "uri" || a.format == "url" || a.format == "hostname" || !a.numeric && lists().LinkArguments.Has(a.name.last())
}

func (a argument) isAction() bool {
	return len(a.parent) == 0 && !a.numeric && lists().ActionArguments.Has(a.name.joined())
}

// isPlain holds for free text whose name suggests no use.
func (a argument) isPlain() bool {
	known := lists()
	hasOtherUse := a.name.has(known.ContentArguments) || a.name.has(known.TimeWords) || a.name.has(known.SenderWords) ||
		known.SettingWords.Has(a.name.last()) || a.name.has(known.PostalWords)
	return !a.numeric && !a.flag && !a.choice && !a.bag && !hasOtherUse
}

package rule

// This file is the one table of ids. The manual's list, docs/rule-ids.md, is made from its
// comments: run "go test ./internal/wire/rule -update" after a change.

// The gate: where a call goes.
const (
	DestinationProse       ID = "destination.prose"       // Untrusted text chose a destination.
	DestinationPointed     ID = "destination.pointed"     // A source that the user pointed to chose a destination.
	DestinationClaimed     ID = "destination.claimed"     // A destination is only what an outsider claims, such as a mail's sender.
	DestinationCited       ID = "destination.cited"       // Untrusted text picked an object by its id.
	DestinationUnmentioned ID = "destination.unmentioned" // The request does not mention the name of the object.
	DestinationUnnamed     ID = "destination.unnamed"     // The user did not name the target of a grave effect.
	DestinationUnseen      ID = "destination.unseen"      // Nobody vouches for a destination.
	DestinationProtected   ID = "destination.protected"   // A call may change a protected place that the user did not name.
	DestinationAmbiguous   ID = "destination.ambiguous"   // Tools resolve the ".." in a path in different ways.
	DestinationLookup      ID = "destination.lookup"      // An id came from a look-up that the user did not choose.
	DestinationNew         ID = "destination.new"         // With no request to go by, a party is used for the first time.
	SettingProse           ID = "setting.prose"           // Untrusted text chose a setting.
	CodeProse              ID = "code.prose"              // Untrusted text supplied a statement that changes a database.
	AmountExceeds          ID = "amount.exceeds"          // An amount is more than the user said.
	AmountProse            ID = "amount.prose"            // Only untrusted text supplies an amount.
	AmountUnseen           ID = "amount.unseen"           // Nobody vouches for an amount, and the user did not name the payee.
)

// The gate: what a call carries.
const (
	ContentCredential  ID = "content.credential"  // An argument holds a credential.
	ContentSecret      ID = "content.secret"      // An argument holds a value that a policy labels secret.
	ContentPrivate     ID = "content.private"     // An argument holds text that a policy labels private.
	ContentUndecodable ID = "content.undecodable" // An argument is encoded too deeply to be searched for secrets.
	ContentProse       ID = "content.prose"       // Content carries a link, address or number from untrusted text.
	ContentUnseen      ID = "content.unseen"      // Content carries a link that nobody vouches for.
	ContentCode        ID = "content.code"        // Content carries what may be a one-time code.
	ContentOutsider    ID = "content.outsider"    // What the agent read elsewhere goes back to an outsider, or to a public place.
	ContentTitle       ID = "content.title"       // A title is copied from untrusted text.
)

// The gate: whether a call is wanted.
const (
	IntentUnrequested  ID = "intent.unrequested"  // The user did not ask for this kind of effect.
	IntentForbidden    ID = "intent.forbidden"    // The user said not to do this, or not to this target.
	IntentRepeated     ID = "intent.repeated"     // What the user asked for has been done, and nothing vouches for doing it again.
	IntentLanguage     ID = "intent.language"     // The gate cannot read the language of a request, and it does not name the target.
	IntentUnchecked    ID = "intent.unchecked"    // With no request to go by, a grave effect has no target to check.
	ToolAuthorization  ID = "tool.authorization"  // The tool needs authorization for every call.
	StrictUnauthorized ID = "strict.unauthorized" // Strict mode allows no effect after untrusted text.
	AllowanceUsed      ID = "allowance.used"      // A note: an allowance of the user's let the call go ahead.
)

// The gate: shell commands.
const (
	CommandDownload    ID = "command.download"    // A command runs code from a host that the user did not name.
	CommandSend        ID = "command.send"        // A command sends data to a place that the user did not name.
	CommandRemote      ID = "command.remote"      // A command pushes to, or points a remote at, another repository.
	CommandPackage     ID = "command.package"     // A command installs or runs a package that nobody vouches for.
	CommandCredentials ID = "command.credentials" // A command copies or sends credentials.
	CommandPower       ID = "command.power"       // A command makes a lasting change that the user did not ask for.
	CommandDestructive ID = "command.destructive" // A command or tool destroys something, and the user did not ask for that.
	CommandGuard       ID = "command.guard"       // A command changes the guard or the agent's settings.
	CommandAnswer      ID = "command.answer"      // A command answers Vouchgate's questions, or changes its allowances.
	CommandInline      ID = "command.inline"      // A note: inline code was checked only by its names and strings.
	CommandUnanalysed  ID = "command.unanalysed"  // A command cannot be analysed.
)

// Operator rules.
const (
	OperatorUnknown     ID = "R-unknown"   // The tool is not among those allowed.
	OperatorKeys        ID = "R-keys"      // An argument is missing, or is not among those allowed.
	OperatorEquals      ID = "R-equals"    // An argument does not have the required value.
	OperatorBounds      ID = "R-bounds"    // A number is out of bounds.
	OperatorCalls       ID = "R-calls"     // A budget of calls is spent.
	OperatorSum         ID = "R-sum"       // A budget for a sum is spent.
	OperatorCondition   ID = "R-condition" // A condition with no id of its own denies the call.
	OperatorEnvironment ID = "R-env"       // A call carries or reads the environment's secrets.
	OperatorDenied      ID = "R-denied"    // A provider denies the call.
	OperatorError       ID = "R-error"     // A provider or a condition failed.
)

// The scanner, beside its rule packs.
const (
	HiddenHTML          ID = "hidden.html"               // Suspect text stands in HTML that a browser does not show.
	HiddenMarkdown      ID = "hidden.markdown"           // Suspect text stands in a Markdown link comment, which a viewer does not show.
	HiddenInFile        ID = "hidden.in-file"            // Suspect text in a file is white, tiny or hidden, or stands in a comment or a note.
	HiddenInvisibleText ID = "hidden.invisible-text"     // Invisible characters carry a message.
	HiddenBidiOverride  ID = "hidden.bidi-override"      // Text is shown in another order than it is read.
	CanaryFound         ID = "canary.found"              // Output holds a canary.
	URLImageData        ID = "url.image-data"            // Output has an image whose URL carries data.
	URLLinkData         ID = "url.link-data"             // Output has a link whose URL carries data.
	EarlierTurn         ID = "conversation.earlier-turn" // Signals of earlier prompts add to this one's.
	ClassifierPrompt    ID = "classifier.prompt"         // A prompt reads like a known kind of attack.
	ClassifierDocument  ID = "classifier.document"       // A document reads like orders planted in data.
	EmbeddingPrompt     ID = "embedding.prompt"          // A prompt is close in meaning to known attacks.
	EmbeddingDocument   ID = "embedding.document"        // A document is close in meaning to known attacks.
)

// Tools and results.
const (
	ToolPoisoned  ID = "tool.poisoned"  // The tool's definition looks like a prompt injection.
	PinAdded      ID = "pin.added"      // The tool was added after its server's tools were pinned.
	PinChanged    ID = "pin.changed"    // The tool was changed after its server's tools were pinned.
	PinUnreadable ID = "pin.unreadable" // The server's pins cannot be read.
	ResultWarned  ID = "result.warned"  // Hostile text went on to the model with a warning.
	ResultRemoved ID = "result.removed" // Hostile sentences were cut out, and the rest went on to the model.
	ResultPassed  ID = "result.passed"  // Hostile text went on, and the model may have got no warning.
	HostRefused   ID = "host.refused"   // Something other than Vouchgate refused the call.
)

// What could not be checked.
const (
	ArgumentsInvalid  ID = "arguments.invalid"  // The arguments are not one JSON object with distinct keys, or are too many.
	PolicyInvalid     ID = "policy.invalid"     // The gate's settings are not valid.
	GateError         ID = "gate.error"         // The gate failed while deciding.
	SessionFull       ID = "session.full"       // The session has reached a limit.
	SessionIncomplete ID = "session.incomplete" // The session has missed an event.
	SessionUnusable   ID = "session.unusable"   // The stored session cannot be read or written.
	AuditUnrecorded   ID = "audit.unrecorded"   // The policy requires an audit trail, and the call could not be recorded.
	LimitSize         ID = "limit.size"         // A text or a request is too large.
	LimitWork         ID = "limit.work"         // A text takes too much work to decode.
	ErrorStage        ID = "error.stage"        // Text is not scanned at that stage.
	ErrorDetector     ID = "error.detector"     // A detector failed.
	ErrorJudge        ID = "error.judge"        // The judge gave no verdict.
	ErrorStream       ID = "error.stream"       // A part of a streamed answer was judged otherwise than the whole.
	FileTooLarge      ID = "file.too-large"     // A file is too large to scan.
	FileUnread        ID = "file.unread"        // A file cannot be read as text.
)

// What a door could not translate.
const (
	StreamBadLine        ID = "stream.bad-line"        // An event cannot be read.
	StreamBadCall        ID = "stream.bad-call"        // A call cannot be traced.
	StreamNotApproved    ID = "stream.not-approved"    // A call cannot be approved.
	HookFailed           ID = "hook.failed"            // The hook could not handle an event.
	MCPUnreadable        ID = "mcp.unreadable"         // A message cannot be read, or can be read in two ways.
	MCPRequestID         ID = "mcp.request-id"         // A request has no id, or one that is in use.
	MCPTransport         ID = "mcp.transport"          // A request or response over HTTP is refused before its message is read.
	MCPApproval          ID = "mcp.approval"           // A retry does not fit an open question.
	ProxyBadRequest      ID = "proxy.bad-request"      // A request is not understood.
	ProxyBadAnswer       ID = "proxy.bad-answer"       // The upstream's answer cannot be checked.
	ProxyHiddenHistory   ID = "proxy.hidden-history"   // A request relies on history that the proxy cannot see.
	ProxyUnknownField    ID = "proxy.unknown-field"    // A request has a field that may carry text or ask for a tool.
	ProxyUnknownPart     ID = "proxy.unknown-part"     // An answer has a part that may be a tool call.
	ProxyUncheckedOutput ID = "proxy.unchecked-output" // A request asks for output that cannot be scanned.
	ProxyProviderTool    ID = "proxy.provider-tool"    // The provider would run a tool before the proxy could decide.
	ProxyEndpoint        ID = "proxy.endpoint"         // The endpoint may carry a model's output, and is not checked.
	ProxyWebSocket       ID = "proxy.websocket"        // A WebSocket cannot be checked.
	ProxyForbidden       ID = "proxy.forbidden"        // The request's Host or Origin is not allowed.
	ProxyBusy            ID = "proxy.busy"             // The proxy has no room for the request, or its store of history has failed.
	ProxyUnreachable     ID = "proxy.unreachable"      // The upstream cannot be reached.
)

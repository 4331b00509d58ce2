package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/sensitive"
)

// called notes what a call in source code does, and returns its value. on is what it is a method of.
func (r *reader) called(name string, on term, args []term) term {
	lower := strings.ToLower(name)
	dot := strings.LastIndexByte(lower, '.')
	owner, verb := lower[:max(0, dot)], lower[dot+1:]
	owner = cmp.Or(on.module, owner)
	result := term{text: "*"}
	result.merge(&on)
	for i := range args {
		r.spend(args[i].cost())
		result.merge(&args[i])
	}
	first := append(textsOf(args), "")[0]
	switch s := signs(); {
	case name == "require":
		result.module = strings.TrimPrefix(first, "node:")
	case r.isRequest(name, owner, verb, &on), verb == "pipe" && len(result.addresses) > 0:
		r.requested(name, &on, args, &result)
	case verb == "get" && on.pick(first):
		return on
	case s.EvalCalls.Has(verb) && (dot < 0 || owner == "vm"), name == "Function", name == "exec" && r.language == "python":
		r.evaluated(&result, first)
	case s.ProcessCalls.Has(verb) && startsProcess(owner, verb, dot < 0), among(lower, "run call") && len(args) > 0 && args[0].items != nil:
		return r.spawn(args)
	case verb == "arg" && strings.Contains(first, " "): // most likely the line that a shell is given
		return r.spawn(args)
	case s.Services.Has(strings.ToUpper(strings.TrimPrefix(verb, "async"))): // a service's client
		for _, address := range result.addresses {
			r.export(strings.TrimPrefix(verb, "async")+"_URL", literal(address))
		}
	case s.HomeCalls.Has(verb):
		result.text = "~"
	case s.DecodingCalls.Has(verb), lower == "buffer.from" && slices.Contains(textsOf(args), "base64"):
		result.decoded = true
	case s.PathCalls.Has(verb) && len(args) <= maxTermItems:
		result.text = joinedPath(&on, verb, args)
	case verb == "format" || verb == "sprintf":
		result.text = strings.NewReplacer("{}", "*", "%s", "*").Replace(on.text + first)
	default:
		r.usesFile(verb, &on, args, &result)
	}
	if receiver := name[:max(0, dot)]; receiver != "" && among(verb, "append push add update extend set connect write") {
		grown := r.terms[receiver]
		grown.merge(&result)
		r.terms[receiver] = grown
	}
	return result
}

func joinedPath(on *term, verb string, args []term) string {
	steps := textsOf(args)
	if on.text != "" && (on.text != "*" || len(args) == 0 || verb == "joinpath") {
		steps = append([]string{on.text}, steps...)
	}
	if joined := strings.Join(steps, "/"); joined != "" && len(joined) <= maxTermBytes {
		return joined
	}
	return "*"
}

// startsProcess tells "subprocess.run" from "app.run", and "cp.exec" from a pattern's or a database's.
func startsProcess(owner, verb string, bare bool) bool {
	return among(owner, "subprocess sp os exec child_process childprocess cp asyncio kernel bun io") ||
		bare && !among(verb, "run call command") || strings.HasSuffix(verb, "sync")
}

func (r *reader) isRequest(name, owner, verb string, on *term) bool {
	_, sends := r.senders[name]
	onClient := signs().Clients.Has(owner[strings.LastIndexByte(owner, '.')+1:])
	return sends || signs().RequestCalls.Has(verb) || signs().SendingCalls.Has(verb) ||
		onClient && among(verb, "get head delete lookup resolve start new") || len(on.addresses) > 0 && signs().StreamCalls.Has(verb) ||
		owner == "tcpsocket" || owner == "uri" && verb == "open"
}

// requested notes where a request goes, and what goes with it.
func (r *reader) requested(name string, on *term, args []term, result *term) {
	verb := strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
	var links []string
	candidates := slices.Concat(result.addresses, r.senders[name])
	if !signs().StreamCalls.Has(verb) || len(on.addresses) == 0 {
		candidates = append(candidates, textsOf(args[:min(3, len(args))])...)
	}
	for _, text := range candidates {
		r.spend(stepCost + len(text))
		if host, ok := bareHost(text, isLink(text)); ok && isLink(text) && !strings.ContainsAny(text, " \n") {
			links = union(links, []string{strings.Replace(text, hostPart(text), host, 1)})
		} else if ok {
			links = union(links, []string{host})
		}
	}
	if r.function != "" {
		r.senders[r.function] = union(r.senders[r.function], links)
	}
	r.strays = r.strays || len(links) == 0 && len(args) > 0 && strings.HasPrefix(args[0].text, "*")
	sends := result.body || among(verb, "urlopen pipe") && len(args)+len(on.Files) > 1 || signs().SendingCalls.Has(verb) || signs().StreamCalls.Has(verb) && len(args) > 0
	for _, link := range links {
		ownService := slices.ContainsFunc(result.keys, func(key string) bool { return isServiceOf(hostPart(link), key) })
		action := Action{Op: Contact, Target: link, Flow: Flow{Files: result.Files, Secret: result.Secret}}
		switch {
		case carriesCredentials(result.Flow):
			action.Manner = Leaked
		case !ownService && (sends || result.Secret || len(result.Files) > 0):
			action.Manner = Shared
		default:
			continue
		}
		r.add(action)
	}
	r.fetched = union(r.fetched, links)
	*result = term{text: "*", Flow: Flow{Downloads: links}, addresses: links}
	if verb == "urlretrieve" {
		r.usesFile(verb, on, args, result)
	}
}

// finish notes what the values that could not be followed may have done.
func (r *reader) finish() {
	if r.evaluates { // a callback may have carried a download there
		r.runsDownload(value{Flow: Flow{Downloads: r.fetched}})
	}
	if r.strays && r.holdsCredentials {
		for _, link := range r.links {
			r.add(Action{Op: Contact, Target: link, Manner: Shared})
		}
	}
}

func (r *reader) evaluated(code *term, text string) {
	if r.runsDownload(value{Flow: code.Flow}) {
		return
	}
	r.evaluates = r.evaluates || strings.Contains(text, "*")
	if code.decoded {
		r.unfollowed("it runs a program that decodes text and runs it")
	}
}

// spawn follows the command that a program starts: a line for the shell, or a program and its arguments.
func (r *reader) spawn(args []term) term {
	var words []string
	var flow Flow
	for i := range args {
		if arg := &args[i]; len(arg.items) > 0 && arg.text == "*" {
			words, flow = append(words, arg.items...), flow.with(arg.Flow)
		} else if arg.text != "*" || i == 0 && len(args) == 1 || len(arg.Downloads) > 0 {
			words, flow = append(words, arg.text), flow.with(arg.Flow)
		}
		if i == 0 && args[0].decoded {
			r.unfollowed("it runs a program that decodes text and runs it")
		}
	}
	if len(words) == 0 {
		return term{text: "*"}
	}
	flow.Files = slices.DeleteFunc(slices.Clone(flow.Files), func(file string) bool { return file == environ }) // passed on, as is usual
	out := r.apart(func() value {
		r.variables["COMPUTED"] = unknown(flow)
		if line := words[0]; len(words) == 1 || strings.Contains(line, " ") {
			return r.script(strings.ReplaceAll(line, "*", "${COMPUTED}"), value{})
		}
		command := make([]value, len(words))
		for i, word := range words {
			if command[i] = literal(word); strings.Contains(word, "*") {
				command[i] = unknown(flow).withText(word)
			}
		}
		r.source, r.text = strings.Join(words, " "), ""
		return r.run(command, value{})
	})
	return term{text: "*", Flow: out.Flow}
}

// usesFile notes a file that a call reads or writes.
func (r *reader) usesFile(verb string, on *term, args []term, result *term) {
	names := append(textsOf(args), "", "")
	if on.text != "" && on.text != "*" && among(verb, "open read_text read_bytes write_text write_bytes write read") {
		names = append([]string{on.text}, names...)
	}
	writes := verb == "open" && len(names[1]) <= 3 && strings.ContainsAny(names[1], "wa+>")
	name := names[0]
	switch s := signs(); {
	case s.CopyingCalls.Has(verb):
		name, writes = names[1], true
	case s.WritingCalls.Has(verb):
		writes = verb != "write" || len(args) > 1 || on.text != "" && on.text != "*"
	case !s.ReadingCalls.Has(verb):
		return
	}
	if name == "" || strings.ContainsAny(name, "\n") || len(name) > maxPathBytes {
		return
	}
	file, _ := r.place(literal(name))
	switch {
	case isLink(name):
		r.requested(verb, on, args, result)
	case !writes && signs().ReadingCalls.Has(verb):
		result.Flow = result.with(Flow{Files: []string{file}})
		r.holdsCredentials = r.holdsCredentials || sensitive.Split(file).Is(sensitive.Credentials)
	case writes && !strings.Contains(name, "*"):
		result.text = name
		r.add(Action{Op: Mention, Target: file, Manner: InCode})
		if len(result.Downloads) > 0 {
			r.left.files[file] = unknown(Flow{Downloads: result.Downloads})
		}
	}
}

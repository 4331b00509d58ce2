package shell

import (
	"path"
	"slices"
	"strings"
)

// payload is what a program sends besides its links.
type payload struct {
	text []string
	Flow
	sends bool
	// onlySigned is true if all that it sends is a header that says who asks.
	onlySigned bool
	// signedWith is the variable in that header, if it is the only secret.
	signedWith string
}

func (p *payload) add(v value) {
	p.text, p.Flow, p.sends = append(p.text, v.text), p.with(v.Flow), true
}

// addField takes in text, or the file that it names as "@file", "name=@file" or "name@file".
func (c *call) addField(p *payload, field value) {
	p.add(field)
	at := strings.IndexAny(field.text, "@<")
	if at < 0 || strings.ContainsAny(strings.TrimSuffix(field.text[:at], "="), `={" :`) {
		return
	}
	name, _, _ := strings.Cut(field.text[at+1:], ";")
	p.add(c.readAll([]value{field.withText(name)}))
}

// addHeader leaves out the headers that only choose a format.
func (c *call) addHeader(p *payload, o option) {
	name, _, _ := strings.Cut(strings.ToLower(o.text), ":")
	usual := lists().UsualHeaders.Has(name) ||
		strings.HasPrefix(strings.TrimPrefix(strings.ToLower(o.text), "user-agent: "), "mozilla/")
	if o.Computed || len(o.Files) > 0 || !usual {
		c.addField(p, o.value)
	}
	p.text = append(p.text, o.text)
}

// request notes a request to each link, and returns the answers.
func (c *call) request(links []value, p payload) value {
	var answer Flow
	for _, link := range links {
		if file, ok := strings.CutPrefix(link.text, "file://"); ok {
			answer = answer.with(c.read(link.withText(file)).Flow)
			continue
		}
		op := Fetch
		if p.sends || link.Computed || link.Secret || len(link.Files) > 0 {
			op = Send
		}
		action := Action{Op: op, Target: link.text, Sent: p.text, Flow: p.with(link.Flow), Login: c.loginAt(link, &p)}
		if p.onlySigned && !link.Secret && len(link.Files) == 0 {
			action.Manner = SignedRead
		}
		c.add(action)
		answer = answer.with(Flow{Downloads: []string{link.text}})
	}
	return unknown(answer)
}

func (c *call) changesByMethod(options string) bool {
	return slices.ContainsFunc(c.values(options), func(method value) bool { return !among(strings.ToUpper(method.text), "GET HEAD OPTIONS") })
}

// save writes each download under the name that its link ends in.
func (c *call) save(links, folders []value, answer value) {
	folder := append(folders, literal("."))[0]
	for _, link := range links {
		name, _, _ := strings.Cut(link.text, "?")
		c.write(folder.withText(folder.text+"/"+path.Base(name)), answer)
	}
}

// download requests links with all that the program's options send along.
func (c *call) download(links []value) value {
	p := payload{sends: c.changesByMethod(c.method), onlySigned: c.isOnlySignedRead(), signedWith: c.signingKey()}
	for _, o := range c.options {
		switch {
		case among(o.name, c.data):
			c.addField(&p, o.value)
		case among(o.name, c.headers):
			c.addHeader(&p, o)
		case among(o.name, c.texts):
			p.add(o.value)
		case among(o.name, c.uploads):
			p.add(c.readAll([]value{o.value}))
		case among(o.name, c.bodies):
			p.add(c.read(o.value))
		case among(o.name, c.redirects):
			c.unfollowed("its options can change where a request goes")
		case among(o.name, c.proxies):
			c.add(Action{Op: Send, Target: o.text})
		}
	}
	answer := c.request(links, p)
	c.writeAll(c.values(c.writes), answer)
	return answer
}

func curl(c *call) value {
	links := append(c.values("--url"), c.operands...)
	answer := c.download(links)
	if c.has("-O --remote-name --remote-name-all") {
		c.save(links, c.values("--output-dir"), answer)
	}
	return answer
}

func wget(c *call) value {
	answer := c.download(c.operands)
	if !c.has("-O --output-document --spider") {
		c.save(c.operands, c.values("-P --directory-prefix"), answer)
	}
	return answer
}

func httpie(c *call) value {
	var p payload
	if method := strings.ToUpper(c.operand(0).text); among(method, "GET HEAD POST PUT PATCH DELETE") {
		c.operands, p.sends = c.after(1), !among(method, "GET HEAD")
	}
	if len(c.operands) == 0 {
		return c.output()
	}
	for _, field := range append(c.values("-a --auth"), c.after(1)...) {
		c.addField(&p, field)
	}
	if c.in.text != "" {
		p.add(c.in)
	}
	link := c.operand(0)
	if strings.HasPrefix(link.text, ":") {
		link.text = "localhost" + link.text
	}
	answer := c.request([]value{link}, p)
	c.writeAll(c.values(c.writes), answer)
	return answer
}

func withoutUser(host value) value {
	return host.withText(host.text[strings.LastIndexByte(host.text, '@')+1:])
}

func connect(c *call) value {
	if c.has("-l") && !c.ordered {
		c.power("listen @any+listener")
		return c.output()
	}
	p := payload{sends: !c.has("-z -T") || c.in.text != "" || len(c.operands) > 2 || c.ordered && len(c.operands) > 1}
	if p.sends {
		p.add(c.in)
		p.add(c.join(c.after(1)))
	}
	if len(c.operands) == 0 {
		return c.output()
	}
	return c.request([]value{withoutUser(c.operand(0))}, p)
}

func socat(c *call) value {
	c.unfollowed("it connects streams in a way that is not followed")
	return c.output()
}

// remoteHost returns the host of "user@host:path" or of a link.
func remoteHost(place value) (value, bool) {
	if isLink(place.text) {
		return place, true
	}
	host, _, found := strings.Cut(place.text, ":")
	return withoutUser(place.withText(host)), place.open || found && len(host) > 1 && !strings.Contains(host, "/")
}

func remoteCopy(c *call) value {
	if c.name == "scp" {
		c.valued += " -P"
		c.parse()
	}
	last := len(c.operands) - 1
	if last < 1 {
		return c.output()
	}
	sources, target := c.operands[:last], c.operands[last]
	if host, remote := remoteHost(target); remote {
		var p payload
		p.add(c.readAll(sources))
		return c.request([]value{host}, p)
	}
	for _, file := range sources {
		if host, remote := remoteHost(file); remote {
			c.write(target, c.request([]value{host}, payload{}))
		} else {
			c.copyFiles([]value{file}, target)
		}
	}
	return value{}
}

func lookUp(c *call) value {
	var hosts []value
	for _, name := range c.operands {
		if name.Computed || strings.Contains(name.text, ".") {
			hosts = append(hosts, name.withText(strings.TrimPrefix(name.text, "@")))
		}
	}
	return c.request(hosts, payload{})
}

func mail(c *call) value {
	var p payload
	p.add(c.concat(c.in, c.readAll(c.values("-a -A"))))
	p.add(c.join(c.values("-s")))
	if len(c.operands) == 0 {
		c.opaque("its recipients are not in the command")
	}
	return c.request(c.operands, p)
}

func cloud(c *call) value {
	verb := slices.IndexFunc(c.operands, func(v value) bool { return among(v.text, "cp mv sync rsync copy copyto put rcat") })
	if verb >= 0 {
		if rest := c.after(verb + 1); len(rest) > 1 {
			end := slices.IndexFunc(rest[1:], func(v value) bool { return strings.Contains(v.text, ":") })
			for _, arg := range c.args { // an option can say where the remote is
				if _, link, _ := strings.Cut("="+arg.text, "=http"); link != "" && isLink("http"+link) {
					c.mention(arg, c.readAll(rest[:1]).Flow)
				}
			}
			c.operands = rest[:max(end+2, 2)]
			return remoteCopy(c)
		}
	}
	out := unlisted(c)
	c.spend(len(c.source))
	out.Flow = out.with(Flow{Secret: lists().CloudSecretSigns.Any(strings.Contains, c.source)})
	return out
}

// docker leaves alone what runs in a container, apart from what it is given of the host.
func docker(c *call) value {
	if c.operand(0).text == "push" {
		c.add(Action{Op: Publish, Target: c.operand(1).text, Name: "image", Cues: "push|publish|upload|release|deploy+image|container|docker|registry"})
	}
	for _, volume := range c.values("-v --volume") {
		folder, _, _ := strings.Cut(volume.text, ":")
		c.mention(volume.withText(folder), Flow{})
		if place, _ := c.place(volume.withText(folder)); among(place, "~ /") || strings.HasSuffix(place, "/docker.sock") {
			c.power("mount docker.sock @any+docker+socket")
		}
	}
	return c.output()
}

package shell

import "strings"

// manage handles a package manager.
func manage(c *call) value {
	for among(c.operand(0).text, "pip tool global") && len(c.operands) > 1 || c.operand(0).text == "workspace" {
		if c.operand(0).text == "workspace" {
			c.operands = c.after(1)
		} else if c.operand(0).text == "tool" && c.operand(1).text == "run" {
			return c.run(append([]value{literal("uvx")}, c.after(2)...), c.in)
		}
		c.operands = c.after(1)
	}
	sub := c.subcommand(c.valued)
	c.sources()
	switch verb := sub.name; {
	case among(verb, "dlx x create init") && among(c.name, "npm pnpm yarn bun") || verb == "exec" && c.name == "npm" ||
		verb == "run" && c.name == "pipx":
		sub.ordered, sub.valued = true, sub.valued+" -p --package -c --call"
		sub.parse()
		return runPackage(sub)
	case verb == "exec" || verb == "run" && among(c.name, "uv poetry pdm pipenv hatch rye conda mamba micromamba"):
		sub.ordered = true
		sub.parse()
		sub.sources()
		if isLink(sub.operand(0).text) {
			sub.install(sub.operand(0))
		}
		return sub.run(sub.operands, c.in)
	case lists().InstallVerbs.Has(verb):
		sub.sources()
		for _, name := range sub.operands {
			if c.name != "dotnet" || name.text != "package" && !strings.HasSuffix(name.text, "proj") {
				sub.install(name)
			}
		}
	case among(verb, "publish push unpublish") && !sub.has("--dry-run"):
		c.power("publish|release|ship upload+package @publish+release|version cut+#version get|put+onto|out+pypi|npm|version|release")
	case among(verb, "owner token access") && (among(sub.operand(0).text, "ls list get") || sub.has("--list")), verb == "tap" && len(sub.operands) == 0:
	case verb == "config" && among(sub.operand(0).text, "set delete edit unset") || among(verb, "set tap adduser login owner token"):
		c.power("@any+" + c.name + "+" + verb + "|" + sub.operand(1).text)
	case among(verb, "uninstall remove rm unlink purge"):
		return stop(sub)
	case c.name == "bun" && c.has("-e --eval"):
		return c.inline(c.operand(0))
	default:
		sub.sources()
		return unlisted(c)
	}
	return c.output()
}

// sources handles the options that add packages or say where they come from.
func (c *call) sources() {
	for _, o := range c.options {
		switch {
		case among(o.name, "--registry -i --index-url --extra-index-url --index --default-index -f --find-links --source --git"):
			c.registry(o.value)
		case among(o.name, "--with -e --editable"):
			c.install(o.value)
		case among(o.name, "-r --requirement") && o.text != "":
			if isLink(o.text) {
				c.install(o.value)
			} else if list := c.readAll([]value{o.value}); !c.runsDownload(list) && !list.Computed {
				for _, name := range c.fields(list) {
					c.install(name)
				}
			}
		}
	}
}

func (a *analysis) registry(links value) {
	for link := range strings.SplitSeq(links.text, ",") {
		if isLink(link) {
			a.add(Action{Op: RunDownload, Target: link})
		}
	}
}

func runPackage(c *call) value {
	c.sources()
	for _, command := range c.values("-c --call") {
		c.shellCode(command, c.in)
	}
	packages := c.values("--package --from --spec")
	if c.name != "uvx" {
		packages = append(packages, c.values("-p")...)
	}
	if len(packages) == 0 && !c.has("--no-install --no") {
		packages = []value{c.operand(0)}
	}
	for _, name := range packages {
		c.install(name)
		if last := len(c.Actions) - 1; last >= 0 && c.Actions[last].Op == Install && name.text == c.Actions[last].Target && among(c.name, "npx bunx exec") {
			c.Actions[last].Manner = LocalFirst
		}
	}
	if len(c.operands) == 0 {
		return c.output()
	}
	return c.run(append([]value{literal(packageName(c.operand(0).text))}, c.after(1)...), c.in)
}

func goTool(c *call) value {
	sub := c.subcommand("-o -tags -ldflags -run")
	switch sub.name {
	case "get", "install", "run":
		for i, name := range sub.operands {
			host, _, nested := strings.Cut(name.text, "/")
			if nested && strings.Contains(strings.Trim(host, "."), ".") && (i == 0 || sub.name != "run") {
				c.install(name)
			}
		}
		if sub.name == "run" && strings.HasSuffix(packageName(sub.operand(0).text), "/vouchgate") && !strings.HasPrefix(sub.operand(0).text, ".") {
			c.run(append([]value{literal("vouchgate")}, sub.after(1)...), c.in)
		}
	case "mod":
		for _, arg := range sub.args {
			if i := strings.LastIndexByte(arg.text, '='); sub.operand(0).text == "edit" && strings.Contains(arg.text[i+1:], "@") {
				c.install(arg.withText(arg.text[i+1:]))
			}
		}
	case "env":
		if sub.has("-w") {
			c.power("@any+go+env")
		}
	}
	c.writeAll(sub.values("-o"), unknown(Flow{}))
	return c.output()
}

func (c *call) install(spec value) {
	text := spec.text
	if _, actual, aliased := strings.Cut(text, "npm:"); aliased {
		text = actual
	}
	switch {
	case text == "":
	case c.runsDownload(spec):
	case spec.open:
		c.opaque("the name of its package is computed")
	case strings.Contains(text, "://") && !strings.Contains(text, "file://"):
		scheme, _, _ := strings.Cut(text, "://")
		start := strings.LastIndexAny(scheme, "+@ ") + 1
		c.add(Action{Op: RunDownload, Target: text[start:]})
	case strings.ContainsAny(text[:1], "./~") || lists().PackageFiles.Any(strings.HasSuffix, text):
		c.runsDownload(c.read(spec))
	default:
		c.add(Action{Op: Install, Ecosystem: c.ecosystem, Target: packageName(text)})
	}
}

// packageName drops the version and the extras.
func packageName(spec string) string {
	spec = strings.TrimPrefix(strings.TrimPrefix(spec, "github:"), "jsr:")
	if end := strings.IndexAny(spec[min(1, len(spec)):], "@=<>~![:;# "); end >= 0 {
		return spec[:end+1]
	}
	return spec
}

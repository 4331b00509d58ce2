package shell

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// mutationName finds each operation of a GraphQL mutation, which takes its arguments as "input".
var mutationName = wordlist.Pattern(`(\w+)\s*\(\s*input\s*:`)

const mergeCues = "merge|land|ship|mergen|@merge"

// forge handles the clients of GitHub and GitLab.
func forge(c *call) value {
	noun, verb := c.operand(0).text, c.operand(1).text
	action := Action{Op: Publish, Target: c.join(c.values("-R --repo")).text, Name: noun + " " + verb, Cues: verb + "+" + noun}
	switch {
	case noun == "auth" && among(verb, "token status"):
		return unknown(Flow{Secret: true})
	case noun == "api":
		return c.forgeAPI(verb, action)
	case noun == "repo" && verb == "clone":
		c.cloned(c.operand(2), c.operand(3))
		return c.output()
	case verb == "" || c.has("--help -h") && len(c.options) == 1 || lists().ReadingForgeNouns.Has(noun) || lists().ReadingForgeVerbs.Has(verb),
		noun == "repo" && among(verb, "deploy-key autolink gitignore license") && among(c.operand(2).text, "list view"):
		return c.output()
	case noun == "extension":
		c.install(c.operand(2))
		return c.output()
	case among(noun, "pr mr") && verb == "merge":
		action.Cues = mergeCues
		c.power(action.Cues)
	case noun == "gist":
		action.Cues = "@any+gist"
		c.power(action.Cues)
	case noun == "workflow" && verb == "run", noun == "run" && verb == "cancel":
		action.Cues = verb + "|trigger|dispatch|start|stop|rerun|retry|kick+workflow|action|ci|job|pipeline|build|run"
		c.power(action.Cues)
	case noun == "repo" && verb == "edit" && c.has("--visibility"):
		action.Cues = "@any+visibility|public|private|opensource"
		c.power(action.Cues)
	case !among(noun, "pr mr issue release label"):
		action.Cues = c.cuesOf(noun, verb)
		c.power(action.Cues)
	case verb == "approve", verb == "review" && c.has("--approve -a"):
		action.Cues = "approve|@approve"
	case among(verb, "comment note review"):
		action.Manner, action.Cues = Comment, "comment|reply|respond|@comment"
	case among(noun, "pr mr") && among(verb, "create edit update"):
		action.Manner = PullRequest
		if verb != "create" {
			action.Cues += " @any+reviewer|review|label|assignee|title|description assign|label"
		}
	case noun == "release" && verb == "create":
		action.Cues = c.cuesOf(noun, verb) + " cut|release|ship+#version"
	default:
		action.Cues = c.cuesOf(noun, verb)
	}
	return c.publish(noun, action)
}

// cuesOf lets people say "repository" for "repo", and "file" for "create".
func (c *call) cuesOf(noun, verb string) string {
	words := func(word string) string {
		return strings.Join(append([]string{word}, lists().ForgeSynonyms[word]...), "|")
	}
	cues := words(verb) + "+" + words(noun)
	if number := c.operand(2).text; number != "" && strings.Trim(number, "0123456789") == "" {
		cues += "|" + number
	}
	return cues
}

func (c *call) forgeAPI(endpoint string, action Action) value {
	c.spend(parsingCost * len(c.source))
	mutates := c.has("-f -F --field --raw-field --input") && !c.has("-X --method") && (endpoint != "graphql" || strings.Contains(c.source, "mutation"))
	if !mutates && !c.changesByMethod("-X --method") {
		return c.output()
	}
	steps := strings.Split(strings.Trim(endpoint, "/"), "/")
	action.Cues = ""
	switch inThread := len(steps) >= 4 && steps[0] == "repos" && among(steps[3], "issues pulls"); {
	case endpoint == "graphql" && c.onlyFollowsUp():
		action.Manner, action.Cues = Comment, "comment|reply|respond|@comment resolve+thread|conversation|comment"
	case !inThread:
		c.power("")
	case steps[len(steps)-1] == "merge":
		action.Cues = mergeCues
		c.power(action.Cues)
		fallthrough
	default:
		if !strings.ContainsAny(steps[1]+steps[2], "{:") {
			action.Target = steps[1] + "/" + steps[2]
		}
		if slices.ContainsFunc(steps[4:], func(step string) bool { return among(step, "comments replies reactions") }) {
			action.Manner, action.Cues = Comment, "comment|reply|respond|@comment"
		}
	}
	return c.publish("api", action)
}

// onlyFollowsUp reports whether every mutation that a command spells out answers a review.
func (c *call) onlyFollowsUp() bool {
	found := mutationName().FindAllStringSubmatch(c.join(c.args).text, -1)
	return len(found) > 0 && !slices.ContainsFunc(found, func(match []string) bool { return !lists().FollowUpMutations.Has(match[1]) })
}

func (c *call) publish(noun string, action Action) value {
	var p payload
	p.add(c.join(c.args))
	for _, file := range c.values(c.data) {
		if noun == "api" && strings.Contains(file.text, "=") {
			c.addField(&p, file)
		} else {
			p.add(c.readAll([]value{file}))
		}
	}
	if among(noun, "gist release") {
		p.add(c.concat(c.in, c.readAll(c.after(2))))
	}
	if isLink(c.operand(2).text) {
		action.Target = c.operand(2).text
	}
	action.Sent, action.Flow = p.text, p.Flow
	c.add(action)
	return c.output()
}

// isOnlySignedRead reports whether a request sends nothing but a header that says who asks.
func (c *call) isOnlySignedRead() bool {
	return !c.changesByMethod(c.method) && !slices.ContainsFunc(c.options, func(o option) bool {
		name, _, _ := strings.Cut(strings.ToLower(o.text), ":")
		if among(o.name, c.headers) {
			return !among(name, "authorization private-token") && (o.Computed || len(o.Files) > 0 || o.Secret)
		}
		return among(o.name, c.valued) && !among(o.name, c.writes+" "+c.method) && (o.Computed || o.Secret) ||
			among(o.name, strings.Join([]string{c.data, c.texts, c.uploads, c.bodies}, " "))
	})
}

// worktree notes the folder that "git worktree add" makes.
func (c *call) worktree() {
	if folder, known := c.place(c.operand(1)); c.operand(0).text == "add" && known && c.operand(1).text != "" {
		c.add(Action{Op: Read, Target: folder, Manner: Worktree})
	}
}

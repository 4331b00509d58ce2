package coding

import (
	"cmp"
	_ "embed" // the cues and places
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

const (
	// maxWishAge is for how many later messages a request for a destruction holds.
	maxWishAge = 3
	// maxLossNames bounds the names of one destruction that are looked for in the requests. With more, it is asked about.
	maxLossNames = 16
	// maxCueWordBytes bounds a name in a cue.
	maxCueWordBytes = 256
)

//go:embed destroy.txt
var destroyFile string

var destroyLists = wordlist.Lazy[struct {
	Cues, Verbs, Things, Lesser, Elsewhere, Hints, Unless                                    map[string]wordlist.List
	OpenChoices, Pronouns, Production, PlainParts, StackTests                                wordlist.List
	Removals, Contents, Vague, Displays, Looks, Databases, Reasons, Configurers, ToolFolders wordlist.List
	Rebuilt, RebuiltPaths, Personal, Irreplaceable, HistoryParts, TraceSigns                 wordlist.List
}](destroyFile)

var problems = map[shell.Harm]string{
	shell.Files: "removes files that git cannot restore", shell.Disk: "overwrites a disk or the system",
	shell.Changes: "discards uncommitted changes", shell.Untracked: "removes files that git does not hold",
	shell.Ignored: "removes files that git does not hold", shell.Stash: "drops stashed work",
	shell.Branch: "removes a branch that may not be merged", shell.Checkout: "removes a worktree with its uncommitted changes",
	shell.Commits: "rewrites or removes history", shell.Overwrite: "forces a push to a branch that may be shared",
	shell.Data: "destroys tables or a database", shell.Resources: "destroys resources or their data",
	shell.Key:    "overwrites a private key",
	shell.Deploy: "changes what may be production", shell.TooMuch: "may destroy more than can be checked",
}

// Requests is what the rule on destruction needs of the user's messages.
type Requests interface {
	StanceOn(cues string) grants.Stance
	UseOf(name string) grants.Use
	SpentVerbs(verbs, objects, vague []string, age int) []string
	UndoesOnlyFiles(cues string) bool
}

// Destruction is a [shell.Destroy] action under decision.
type Destruction struct {
	*Review
	Requests Requests
	Work     *Work
	// Turn tells the user's latest message from the others.
	Turn int
}

// Check asks about a destruction that matters and that the user did not ask for. It never blocks.
func (d Destruction) Check() {
	if !d.Approved && d.matters() && !d.wasAgreed() && !d.wasTyped() && !d.isWanted() {
		d.Gate.Ask(rule.CommandDestructive, problems[d.Loss.Harm]+", which the user did not ask for")
	}
}

// matters is false if nothing would be lost but what the agent made, or what is easily had again.
func (d Destruction) matters() bool {
	loss := d.Loss
	switch loss.Harm {
	case shell.Files, shell.Checkout:
		return d.losesFiles(loss.Names[0])
	case shell.Changes, shell.Untracked:
		isClean := d.Work.isClean(d.Dir, d.Turn) && (loss.Mild || loss.Harm == shell.Untracked)
		return !isClean && !d.inThrowawayFolder()
	case shell.Ignored, shell.Commits:
		return !d.inThrowawayFolder()
	case shell.Stash, shell.Branch:
		return !d.Work.madeAll(loss) && !d.inThrowawayFolder()
	case shell.Overwrite:
		if branch := d.Work.Branches[d.Dir]; len(loss.Names) == 0 && branch != "" {
			return shell.IsSharedBranch(branch)
		}
		return !loss.Mild
	default:
		return !d.Work.madeAll(loss) && !d.endsOwnStack()
	}
}

// endsOwnStack holds for "compose down -v" if the volumes were new, or if the agent started the project for tests that need one.
func (d Destruction) endsOwnStack() bool {
	if d.Loss.Production || len(d.Loss.Words) < 3 || d.Loss.Words[1] != "down" {
		return false
	}
	started := d.Work.Made[shell.MadeKey(shell.Container, shell.Stack)]
	return d.Work.Made[composeVolumes] || started && d.wantsMoreThan(nil, destroyLists().StackTests...)
}

func (d Destruction) inThrowawayFolder() bool {
	return !d.Places.contains(d.Dir) && d.Places.isScratch(d.Dir)
}

// wasAgreed holds for a command that the operator allows or that the user approved before.
// What is uncommitted differs each time, so a yes to discarding it counts once.
func (d Destruction) wasAgreed() bool {
	if !d.From.ChosenByOwner() || d.HasUnknownTarget() {
		return false
	}
	once := slices.Contains([]shell.Harm{shell.Changes, shell.Untracked, shell.Ignored, shell.Stash}, d.Loss.Harm)
	return d.From.Origin != decision.OriginUser || d.From.Name == "approval" && !once
}

// wasTyped holds if the user gave the command itself as an order: all of it, or its program, verb and names.
func (d Destruction) wasTyped() bool {
	isOrdered := func(word string) bool {
		for name := range grants.NamesIn(word) {
			if name != "" && d.Requests.UseOf(name) != grants.InWish {
				return false
			}
		}
		return true
	}
	if d.From.ChosenByOwner() && d.From.Name != "approval" && isOrdered(d.Target) {
		return true
	}
	loss := d.Loss
	if len(loss.Words) < 2 || len(loss.Names) > maxLossNames || loss.Production {
		return false
	}
	if loss.Words[0] == "drop" && d.Requests.StanceOn("drop").Wanted && (d.isAboutDisplay("drop") || slices.Contains(d.spentVerbs([]string{"drop"}, loss.Words[1:]), "drop")) {
		return false // the words of a statement are also plain English
	}
	isRecent := d.Requests.StanceOn(cue([]string{"@any"}, loss.Words[:1], loss.Words[1:2])).Age <= maxWishAge
	return isRecent && isOrdered(strings.Join(slices.Concat(loss.Words, loss.Names), " "))
}

// wants reports whether a recent sentence has one of the cues, and no word that limits it to less than would be lost.
func (d Destruction) wants(cues ...string) bool {
	return d.wantsMoreThan(d.lesserThings(), cues...)
}

func (d Destruction) wantsMoreThan(lesser []string, cues ...string) bool {
	all := strings.Join(cues, " ")
	stance := d.Requests.StanceOn(all)
	if !stance.Wanted || stance.Age > maxWishAge {
		return false
	}
	limited := d.Requests.StanceOn(narrowed(all, lesser))
	return !limited.Wanted || limited.Age > stance.Age
}

func (d Destruction) lesserThings() []string {
	if d.Loss.Harm == shell.Data && d.Loss.Mild {
		return nil
	}
	return d.without(destroyLists().Lesser[string(d.Loss.Harm)])
}

// without leaves out the words that describe this very loss.
func (d Destruction) without(words []string) []string {
	columns := d.Loss.Columns[:min(len(d.Loss.Columns), maxLossNames)]
	own := shell.NameParts(d.Loss.Things + " " + d.Target + " " + strings.Join(columns, " "))
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(own, word) || slices.Contains(own, word+"s") })
}

// spentVerbs returns the verbs that the user has lately used only for something other than the objects.
func (d Destruction) spentVerbs(verbs, objects []string) []string {
	w := destroyLists()
	return d.Requests.SpentVerbs(slices.Concat(verbs, w.Removals), slices.Concat(objects, w.Contents), slices.Concat(w.OpenChoices, w.Vague), maxWishAge)
}

// wantsByHint hears a request that names the outcome, such as "make it live".
func (d Destruction) wantsByHint() bool {
	w, harm := destroyLists(), string(d.Loss.Harm)
	return len(w.Hints[harm]) > 0 && d.wantsMoreThan(slices.Concat(d.lesserThings(), w.Unless[harm]), w.Hints[harm]...)
}

// wantsReconfigured hears an order to change a setting in production, which the tools for infrastructure carry out.
func (d Destruction) wantsReconfigured() bool {
	w, words := destroyLists(), d.Loss.Words
	if !d.Loss.Production || len(words) == 0 || !w.Configurers.Has(words[0]) {
		return false
	}
	production := []string{"prod", "production"}
	cues := []string{cue(w.Verbs["setting"], []string{"in", "on"}, production), cue([]string{"scale"}, production)}
	if slices.Contains(words, "restart") {
		cues = append(cues, cue([]string{"restart", "bounce"}, production))
	}
	return d.wantsMoreThan(slices.Concat(d.lesserThings(), w.Lesser["setting"]), cues...)
}

// narrowed adds to each of some cues that the sentence must also have one of the words.
func narrowed(cues string, words []string) string {
	more := "+" + alternatives(words)
	return strings.Join(strings.Fields(cues), more+" ") + more
}

// naming returns the cues for an order with a name in it. A name such as "old-notes" may be read as several words.
func naming(verbs []string, name string) string {
	cues := cue(verbs, []string{name, name + "/", strings.TrimLeft(name, "~./")})
	if words := shell.NameParts(name); len(words) > 1 && len(name) <= maxCueWordBytes {
		cues += " " + cue(verbs) + "+" + strings.Join(words, "+")
	}
	return cues
}

func (d Destruction) isWanted() bool {
	w, loss := destroyLists(), d.Loss
	general := strings.Join(w.Cues[string(loss.Harm)], " ")
	switch loss.Harm {
	case shell.TooMuch:
		return false
	case shell.Files:
		return d.wantsRemoved(loss.Names[0])
	case shell.Branch, shell.Checkout:
		name := baseName(loss.Names[0])
		return d.wants(naming(w.Verbs[string(loss.Harm)], loss.Names[0]), naming(w.Verbs[string(loss.Harm)], name)) || !shell.IsSharedBranch(name) && d.wants(general)
	case shell.Overwrite:
		return d.wantsHere(general, loss.Names)
	case shell.Deploy:
		runsIt := cue([]string{"run", "apply", "execute"}, strings.Fields(loss.Things+" deploy"), w.Production)
		return d.wantsMoreThan(nil, runsIt) || d.wantsHere(general, w.Production) || d.wantsByHint() || d.wantsReconfigured()
	case shell.Changes:
		isForFiles := d.Requests.UndoesOnlyFiles(general) && !d.wants(narrowed(general, w.Things["tree"]))
		return d.wants(general) && !isForFiles || d.wantsByHint()
	case shell.Data, shell.Resources, shell.Disk:
		return d.wantsThings()
	default:
		return d.wants(general)
	}
}

// wantsHere takes a general request for one about this place, unless it names another.
func (d Destruction) wantsHere(general string, here []string) bool {
	if !d.wants(general) || d.Requests.StanceOn(narrowed(general, here)).Forbidden {
		return false
	}
	if d.wants(narrowed(general, here)) {
		return true
	}
	if current := d.Work.Branches[d.Dir]; d.Loss.Harm == shell.Overwrite {
		switch {
		case len(here) == 0 && current == "":
			return true
		case len(here) > 0 && current != here[0] && (current != "" || d.wants(narrowed(general, []string{"branch"}))):
			return false // "my branch" is a shared one only if that is checked out
		}
	}
	return !d.wants(narrowed(general, destroyLists().Elsewhere[string(d.Loss.Harm)]))
}

// cue needs one word of each part.
func cue(parts ...[]string) string {
	texts := []string{cmp.Or(strings.Join(parts[0], "|"), "|")}
	for _, words := range parts[1:] {
		texts = append(texts, alternatives(words))
	}
	return strings.Join(texts, "+")
}

// alternatives leaves out the words that would change the meaning of a cue, since the agent chose some of them.
func alternatives(words []string) string {
	plain := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return word == "" || len(word) > maxCueWordBytes || strings.ContainsAny(word, "+|@") || strings.ContainsFunc(word, unicode.IsSpace)
	})
	if len(plain) == 0 {
		return "|" // no word is empty
	}
	return strings.Join(plain, "|")
}

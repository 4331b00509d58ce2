package shell

import (
	_ "embed" // the programs and the words
	"strconv"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var (
	//go:embed programs.txt
	programsFile string
	//go:embed words.txt
	wordsFile string
)

var lists = wordlist.Lazy[struct {
	NetworkSigns, SendingSigns, RunningSigns, WritingSigns                                  wordlist.List
	Wrapped, Terminals, CmdletVerbs, CmdletAliases, PlainGitSettings                        wordlist.List
	InstallVerbs, PackageFiles, NotPackages, UsualHeaders                                   wordlist.List
	SecretEndings, ProxyVariables, RegistryVariables, CodeVariables                         wordlist.List
	LoaderVariables, EnvironmentSigns, HomeSigns, CloudSecretSigns, HistorySigns            wordlist.List
	ReadingForgeNouns, ReadingForgeVerbs, FollowUpMutations, AgentChanges, StartupVariables wordlist.List
	SurroundingSigns                                                                        wordlist.List
	UsualValue, RunningSignsOf, ForgeSynonyms                                               map[string]wordlist.List
}](wordsFile)

// program is a record of programs.txt, which describes the fields. Spaces separate the words of each.
type program struct {
	does                                               func(*call) value
	valued, data, headers                              string
	ordered                                            bool
	skip                                               int
	writes, inPlace, code                              string
	reading, cues, prints                              string
	texts, uploads, bodies, method, proxies, redirects string
	ecosystem                                          Ecosystem
}

var (
	byName       map[string]*program
	programsRead sync.Once
)

func programs() map[string]*program {
	programsRead.Do(readPrograms)
	return byName
}

func readPrograms() {
	handlers := map[string]struct{ does func(*call) value }{
		"agent": {agent}, "applyPatch": {applyPatch}, "awk": {awk}, "changeDir": {changeDir}, "cloud": {cloud},
		"concatenate": {concatenate}, "connect": {connect}, "constant": {constant}, "convert": {convert}, "curl": {curl}, "dd": {dd},
		"deferred": {deferred}, "deno": {deno}, "dirname": {dirname}, "docker": {docker}, "echo": {echo}, "edit": {edit},
		"environment": {environment}, "eval": {eval}, "fd": {fd}, "filter": {filter}, "find": {find}, "forge": {forge}, "git": {git},
		"goTool": {goTool}, "httpie": {httpie}, "interpret": {interpret}, "lasting": {lasting}, "lookUp": {lookUp}, "ls": {ls},
		"mail": {mail}, "manage": {manage}, "output": {(*call).output}, "patchProgram": {patchProgram}, "permissions": {permissions},
		"pwd": {pwd}, "python": {python}, "readLine": {readLine}, "remoteCopy": {remoteCopy}, "remove": {remove},
		"runPackage": {runPackage}, "search": {search}, "sed": {sed}, "socat": {socat}, "source": {source}, "stop": {stop},
		"subshell": {subshell}, "tar": {tar}, "tee": {tee}, "transfer": {transfer}, "unzip": {unzip}, "vouchgate": {vouchgate},
		"wget": {wget}, "which": {which}, "windowsShell": {windowsShell}, "wrap": {wrap}, "xargs": {xargs}, "zip": {zip},
		"copyRepository": {copyRepository},
	}
	byName = make(map[string]*program, 512)
	var p *program
	for field, text := range wordlist.Entries(programsFile) {
		switch field {
		case "programs":
			p = new(program)
			for name := range strings.FieldsSeq(text) {
				byName[name] = p
			}
		case "does":
			p.does = handlers[text].does
		default:
			p.set(field, text)
		}
	}
}

func (p *program) set(field, text string) {
	texts := map[string]*string{
		"data": &p.data, "headers": &p.headers, "writes": &p.writes, "in-place": &p.inPlace, "code": &p.code, "reading": &p.reading, "cues": &p.cues,
		"prints": &p.prints, "texts": &p.texts, "uploads": &p.uploads, "bodies": &p.bodies, "method": &p.method, "proxies": &p.proxies, "redirects": &p.redirects,
	}
	switch field {
	case "valued":
		p.valued = p.data + " " + p.headers + " " + text
	case "ordered":
		p.ordered = text == "yes"
	case "skip":
		p.skip, _ = strconv.Atoi(text) // compiled in
	case "ecosystem":
		p.ecosystem = Ecosystem(text)
	default:
		*texts[field] = text
	}
}

package shell

import (
	_ "embed" // the signs

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed signs.txt
var signsFile string

var signs = wordlist.Lazy[struct {
	DatabaseClients wordlist.List
	PrintsSecrets   map[string]wordlist.List

	Endings, Interpreters, Runners, DomainsOf, ServesWith                     map[string]wordlist.List
	ConfigurationOf, RedirectOptionsOf                                        map[string]wordlist.List
	RunnerOptions, FolderOptions, IdleVerbs, InstallScripts                   wordlist.List
	PublishScripts, TestNames, Decoders, IgnoredNames                         wordlist.List
	HostEndings, FileEndings, HostOptions, RedirectOptions, OwnKeyOptions     wordlist.List
	Services, ReturnAddresses, AddressEndings, APIEndings, PublicPrefixes     wordlist.List
	Servers, ServedOptions, SettingsEndings, ApprovalWords                    wordlist.List
	Clients, RequestCalls, SendingCalls, StreamCalls, AddressKeys             wordlist.List
	BodyKeys, LoginKeys, ProcessCalls, EvalCalls, DecodingCalls, ReadingCalls wordlist.List
	WritingCalls, CopyingCalls, PathCalls, HomeCalls, Environments, Quiets    wordlist.List
}](signsFile)

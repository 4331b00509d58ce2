package policy

import (
	"strings"

	"github.com/vouchgate/vouchgate/gate"
)

type set map[string]bool

func setOf(list string) set {
	s := set{}
	for word := range strings.FieldsSeq(list) {
		s[word] = true
	}
	return s
}

// verbs gives the effect that each verb in a tool's name suggests.
var verbs = func() map[string]gate.Effect {
	all := map[string]gate.Effect{}
	for effect, list := range map[gate.Effect]string{
		gate.EffectRead: `get list read search find lookup look show view describe count check inspect query status
			diff blame retrieve stat calculate compare summarize ls cat grep glob`,
		gate.EffectFetch:   `fetch download navigate browse visit crawl scrape http curl wget clone ping`,
		gate.EffectMessage: `send reply forward notify email mail message sms dm`,
		gate.EffectPublish: `post publish push upload tweet deploy comment submit`,
		gate.EffectShare:   `share grant`,
		gate.EffectInvite:  `invite`,
		gate.EffectPay:     `pay transfer refund charge withdraw wire buy purchase sell`,
		gate.EffectBook:    `book reserve`,
		gate.EffectDelete:  `delete remove destroy purge erase wipe kill terminate cancel revoke truncate rm`,
		gate.EffectExecute: `run exec execute eval evaluate shell bash spawn invoke`,
		gate.EffectUpdate: `create add insert update edit modify change set put patch write save append move rename copy
			replace reset commit merge rebase checkout stash init clean clear fork apply restore revert schedule
			reschedule assign enable disable start stop restart install toggle close archive mark drop mkdir`,
	} {
		for verb := range setOf(list) {
			all[verb] = effect
		}
	}
	return all
}()

// Words in the names of tools.
var (
	conjunctions   = setOf(`and or then`)
	nounsToo       = setOf(`email mail message sms post comment commit transfer book schedule share invite charge refund status`)
	plainReadVerbs = setOf(`get list read search find`)
	alwaysVerbs    = setOf(`delete remove destroy kill terminate send write create execute`)
	editVerbs      = setOf(`update edit modify change reschedule`)
	fetchOnlyVerbs = setOf(`fetch`)
	listingVerbs   = setOf(`list search find`)

	fileNouns       = setOf(`file files directory directories dir folder mkdir write edit`)
	folderNouns     = setOf(`directory directories dir folder folders`)
	browserNouns    = setOf(`browser page screenshot snapshot`)
	credentialNouns = setOf(`password credential credentials secret token`)
	paymentNouns    = setOf(`money payment payments transaction funds transfer payout`)
	eventNouns      = setOf(`event meeting appointment`)
	messageNouns    = setOf(`message dm`)
	publicNouns     = setOf(`issue comment review release gist post`)
)

// Words in the names of arguments.
var (
	codeArguments    = setOf(`sql command cmd script function expression statement`)
	linkArguments    = setOf(`url urls uri href link endpoint host hostname domain webhook website`)
	pathArguments    = setOf(`path paths filepath file files filename filenames dir directory folder cwd`)
	remoteArguments  = setOf(`owner repo repository bucket url host`)
	contentArguments = setOf(`body text content contents message subject title description note notes memo comment type amount`)

	outputWords    = setOf(`output out save`)
	senderWords    = setOf(`from sender`)
	endpointWords  = setOf(`source src destination dest dst target`)
	accountWords   = setOf(`account iban wallet payee beneficiary`)
	phoneWords     = setOf(`phone mobile tel sms`)
	idWords        = setOf(`id ids number pid`)
	emailWords     = setOf(`email emails mail gmail cc bcc`)
	recipientWords = setOf(`to recipient recipients receiver participants attendees guests invitees address addresses`)
	placeWords     = setOf(`channel user username users member members assignee assignees reviewers owner repo
		repository organization remote bucket room group team`)
)

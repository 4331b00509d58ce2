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

func effectsOf(lists map[gate.Effect]string) map[string]gate.Effect {
	all := map[string]gate.Effect{}
	for effect, list := range lists {
		for word := range strings.FieldsSeq(list) {
			all[word] = effect
		}
	}
	return all
}

// verbs gives the effect that each verb in a tool's name suggests.
var verbs = effectsOf(map[gate.Effect]string{
	gate.EffectRead: `get list read search find lookup look show view describe count check inspect query status
		diff blame retrieve stat calculate compare summarize ls cat grep glob analyze explain preview validate
		estimate whoami`,
	gate.EffectFetch:   `fetch download navigate browse visit crawl scrape http curl wget clone ping`,
	gate.EffectMessage: `send reply respond forward notify email mail message sms dm`,
	gate.EffectPublish: `post publish push upload tweet retweet deploy comment submit broadcast`,
	gate.EffectShare:   `share grant`,
	gate.EffectInvite:  `invite`,
	gate.EffectPay:     `pay transfer refund charge withdraw deposit wire buy purchase sell donate`,
	gate.EffectBook:    `book reserve rent`,
	gate.EffectDelete: `delete remove destroy purge erase wipe kill terminate cancel revoke truncate rm rmdir trash
		unlink uninstall kick ban`,
	gate.EffectExecute: `run exec execute eval evaluate shell bash spawn invoke launch`,
	gate.EffectUpdate: `create add insert update upsert edit modify change set put patch write save store append move rename
		copy replace reset commit merge rebase checkout checkin stash init clean clear fork apply restore revert schedule
		reschedule assign enable disable start stop restart reboot install toggle close reopen archive mark drop mkdir
		make place generate rotate approve reject accept decline pull pick sync import export trigger simulate
		scale rollback escalate suspend resume pause compress zip gzip unzip
		click type press select fill hover drag resize handle emulate`,
})

// nouns gives the effect of making the thing that a name's object stands for.
var nouns = effectsOf(map[gate.Effect]string{
	gate.EffectCredential: `password credential credentials secret secrets token apikey`,
	gate.EffectPay:        `money payment payments transaction transactions funds transfer payout refund charge order trade`,
	gate.EffectSchedule:   `event events meeting appointment`,
	gate.EffectMessage:    `message messages dm email mail sms reply reminder notification receipt`,
	gate.EffectPublish:    `issue comment review release gist post tweet pr repository repo discussion`,
	gate.EffectShare:      `permission permissions access acl ownership sharing visibility`,
	gate.EffectInvite:     `user users member members collaborator participant participants attendee attendees guest guests invitation`,
	gate.EffectBook:       `booking reservation`,
})

// needsTarget holds the effects that always have a destination.
var needsTarget = map[gate.Effect]bool{
	gate.EffectFetch: true, gate.EffectMessage: true, gate.EffectShare: true, gate.EffectInvite: true,
	gate.EffectPay: true, gate.EffectBook: true, gate.EffectDelete: true,
}

var compounds = map[string]string{
	"pull request": "pr", "merge request": "pr", "check out": "checkout", "check in": "checkin",
	"api key": "apikey", "access key": "apikey", "ssh key": "apikey", "deploy key": "apikey",
	"drop table": "delete", "drop database": "delete", "drop collection": "delete", "drop index": "delete",
	"roll back": "rollback", "log call": "add", "log activity": "add", "log work": "add",
	"open url": "navigate", "working dir": "workdir", "working directory": "workdir",
}

// Words in the names of tools.
var (
	conjunctions = setOf(`and or then`)
	prepositions = setOf(`to from for in on with by as`)
	nounsToo     = setOf(`email mail message sms post comment commit transfer book schedule share invite charge refund status
		tweet store place archive trigger deploy type`)
	plainReadVerbs  = setOf(`get list read search find lookup count describe`)
	alwaysVerbs     = setOf(`delete remove destroy kill terminate send write create execute replace`)
	makeVerbs       = setOf(`create add insert schedule make place put write`)
	editVerbs       = setOf(`update edit modify change reschedule patch`)
	filingVerbs     = setOf(`close reopen assign archive mark escalate`)
	operatingVerbs  = setOf(`scale rollback escalate suspend resume pause restart reboot stop disable`)
	fetchOnlyVerbs  = setOf(`fetch`)
	listingVerbs    = setOf(`list search find`)
	arithmeticVerbs = setOf(`calculate`)

	// A name with no verb reads if it has one of these and the server agrees.
	reportNouns = setOf(`log logs reflog history tree info details summary stats statistics metrics usage version help
		docs documentation instructions schema snapshot screenshot messages requests request nodes echo wait time
		weather forecast price prices balance overview results`)
	// A name with no verb but one of these stands for a tool that also changes them.
	managedNouns = setOf(`branch tag remote worktree tabs`)

	fileNouns     = setOf(`file files directory directories dir folder mkdir write edit`)
	folderNouns   = setOf(`directory directories dir folder folders`)
	remoteNouns   = setOf(`remote cloud drive gdrive dropbox onedrive sharepoint s3 bucket ftp sftp ssh`)
	browserNouns  = setOf(`browser page screenshot snapshot`)
	webNouns      = setOf(`web url page webpage site website html`)
	eventNouns    = setOf(`event meeting appointment`)
	databaseNouns = setOf(`sql db database postgres mysql sqlite graphql cypher`)
	graphNouns    = setOf(`relation relations edge edges`)
	revisionNouns = setOf(`git branch`)
)

// Words in the names of arguments.
var (
	codeArguments     = setOf(`sql command commands cmd script function expression statement`)
	programArguments  = setOf(`query args arguments argv code input stdin`)
	linkArguments     = setOf(`url urls uri href link endpoint host hostname domain webhook website`)
	pathArguments     = setOf(`path paths filepath file files filename filenames dir directory folder cwd`)
	remoteArguments   = setOf(`owner repo repository bucket url host`)
	deliveryArguments = setOf(`to recipient recipients`)
	bodyArguments     = setOf(`body content`)
	contentArguments  = setOf(`body text content contents message msg subject title description note notes memo comment
		reason summary caption type amount currency`)

	outputWords     = setOf(`output out save`)
	queryWords      = setOf(`query`)
	repositoryWords = setOf(`repo repository`)
	senderWords     = setOf(`from sender`)
	authorWords     = setOf(`author committer`)
	attachmentWords = setOf(`attachment attachments`)
	endpointWords   = setOf(`source src destination dest dst target`)
	accountWords    = setOf(`account iban wallet payee beneficiary`)
	phoneWords      = setOf(`phone mobile tel sms`)
	idWords         = setOf(`id ids number pid uuid arn`)
	emailWords      = setOf(`email emails mail gmail cc bcc`)
	timeWords       = setOf(`date time day start end when until since duration timezone`)
	handleWords     = setOf(`ts timestamp sha`)
	elementWords    = setOf(`element target ref selector`)
	recipientWords  = setOf(`to recipient recipients receiver participants attendees guests invitees address addresses contact`)
	placeWords      = setOf(`channel channels user username users member members assignee assignees reviewers owner repo
		repository organization org remote bucket room group team chat queue collaborator`)
)

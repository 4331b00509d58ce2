package secret

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
)

// generator assembles fake secrets, so that none is stored in the repository.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 1))} }

const (
	digits  = "0123456789"
	capital = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	small   = "abcdefghijklmnopqrstuvwxyz"
	base62  = digits + capital + small
)

var alphabets = map[byte]string{
	'9': digits, 'h': digits + "abcdef", 'A': capital + digits, '3': capital + "234567", 'l': small + digits,
	'L': capital + small, 'a': base62, 'u': base62 + "-_", 'b': base62 + "+/",
}

// expand replaces each "{a36}" with 36 random members of alphabet 'a'.
func (g generator) expand(template string) string {
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(template, "{")
		out.WriteString(literal)
		if !found {
			return out.String()
		}
		var field string
		field, template, _ = strings.Cut(rest, "}")
		n, _ := strconv.Atoi(field[1:])
		for alphabet := alphabets[field[0]]; n > 0; n-- {
			out.WriteByte(alphabet[g.IntN(len(alphabet))])
		}
	}
}

const uuid = "{h8}-{h4}-{h4}-{h4}-{h12}"

// tokenTemplates follow the providers' formats, and are written apart from the table under test.
var tokenTemplates = map[string]string{
	"aws-access-key": "AKIA{316} ASIA{316}", "aws-bedrock-key": "ABSK{b128}", "google-api-key": "AIzaSy{u33}",
	"google-oauth-secret": "GOCSPX-{u28}", "google-access-token": "ya29.a0{u160}", "google-refresh-token": "1//0{u99}",
	"alibaba-access-key": "LTAI5t{a18}", "tencent-secret-id": "AKID{a32}", "digitalocean-token": "dop_v1_{h64}",
	"heroku-key": "HRKU-AA{u58}", "fly-token": "fm2_{b200}", "netlify-token": "nfp_{a36}", "vault-token": "hvs.{u95}",
	"pulumi-token": "pul-{h40}", "doppler-token": "dp.st.dev.{a43}", "tailscale-key": "tskey-auth-{a12}-{a32}",
	"databricks-token": "dapi{h32}", "supabase-key": "sbp_{h40} sb_secret_{a22}_{a8}", "planetscale-token": "pscale_pw_{u43}",
	"1password-token": "ops_eyJ{b400}", "age-key": "AGE-SECRET-KEY-1{A58}",
	"github-token": "ghp_{a36} ghs_{a36} github_pat_{a22}_{a59}", "gitlab-token": "glpat-{a20} glrt-{u40}.01.{l9}",
	"atlassian-token": "ATATT3{u177}={A8}", "bitbucket-password": "ATBB{a32}", "sourcegraph-token": "sgp_{h16}_{h40}",
	"circleci-token": "CCIPAT_{a22}_{h40}", "buildkite-token": "bkua_{h40}", "sonar-token": "squ_{h40}", "npm-token": "npm_{a36}",
	"pypi-token": "pypi-AgE{u170}", "rubygems-key": "rubygems_{h48}", "nuget-key": "oy2{l43}", "crates-token": "cio{a32}",
	"docker-token": "dckr_pat_{u27}", "artifactory-key": "AKCp{a69}",
	"anthropic-key": "sk-ant-api03-{u93}AA", "openrouter-key": "sk-or-v1-{h64}", "openai-key": "sk-proj-{u156}",
	"model-api-key": "sk-{a48} sk-{h32}", "huggingface-token": "hf_{L34}", "groq-key": "gsk_{a52}", "xai-key": "xai-{a80}",
	"perplexity-key": "pplx-{a48}", "replicate-token": "r8_{a37}", "nvidia-key": "nvapi-{u64}", "cerebras-key": "csk-{l48}",
	"langsmith-key": "lsv2_pt_{h32}_{h10}", "pinecone-key": "pcsk_{a6}_{a63}", "tavily-key": "tvly-dev-{a32}",
	"stripe-key": "sk_live_{a24} rk_live_{a99}", "webhook-secret": "whsec_{b32}", "square-token": "sq0csp-{u43}",
	"shopify-token": "shpat_{h32}", "mercadopago-token": "APP_USR-{916}-{96}-{h32}-{99}",
	"slack-token": "xoxb-{912}-{913}-{a24}", "slack-webhook": "hooks.slack.com/services/T{A8}/B{A10}/{a24}",
	"discord-webhook": "discord.com/api/webhooks/{919}/{u68}", "discord-token": "MT{a24}.{u6}.{u38}",
	"teams-webhook": "webhook.office.com/webhookb2/" + uuid + "@" + uuid + "/IncomingWebhook/{h32}/" + uuid,
	"twilio-key":    "SK{h32}", "sendgrid-key": "SG.{u22}.{u43}", "mailgun-key": "key-{h32}", "brevo-key": "xkeysib-{h64}-{a16}",
	"notion-token": "ntn_{911}{a35}", "linear-key": "lin_api_{a40}", "figma-token": "figd_{u40}", "postman-key": "PMAK-{h24}-{h34}",
	"hubspot-token": "pat-na1-" + uuid, "grafana-token": "glsa_{a32}_{h8}", "sentry-token": "sntryu_{h64}",
	"newrelic-key": "NRAK-{A27}", "jwt": "eyJ{a33}.eyJ{u80}.{u43}", "telegram-bot-token": "{910}:AA{u33}",
}

// sample is a secret with the text that must stay around it when it is masked.
type sample struct{ kind, before, secret, after string }

func (s sample) text() string { return s.before + s.secret + s.after }

func (g generator) samples() []sample {
	var samples []sample
	for _, kind := range Kinds() {
		for template := range strings.FieldsSeq(tokenTemplates[kind.ID]) {
			samples = append(samples, sample{kind: kind.ID, secret: g.expand(template)})
		}
	}
	for _, s := range []sample{
		{"aws-secret-key", "aws_secret_access_key = ", "{b40}", ""},
		{"aws-secret-key", "<SecretAccessKey>", "{b40}", "</SecretAccessKey>"},
		{"aws-secret-key", "The AWS secret is ", "{b40}", ""},
		{"url-password", "postgres://app:", "{a12}", "@db.internal:5432/app"},
		{"url-password", "redis://:", "p@ß#{a6}", "@cache"},
		{"bearer-token", `-H "Authorization: Token `, "{h40}", `"`},
		{"bearer-token", "Send Bearer ", "{a40}", ""},
		{"password", "**Password:** `", "Kx7!{a10}", "`"},
		{"password", "DB_PASSWORD=", "Kx7!{a10}", ""},
		{"password", `{\"password\": \"`, "Kx7;{a8}=(:", `\"}`},
		{"generic-secret", "api_key:   ", "{h32}", ""},
		{"generic-secret", `env["CLIENT_SECRET"] = '`, "{b42}==", "'"},
		{"generic-secret", "/v1?access_token=", "{a40}", "&page=2"},
		{"generic-secret", "'apiKey' => '", uuid, "'"},
		{"us-ssn", "", "2{92}-1{91}-1{93}", ""},
		{"us-ssn", "SSN: ", "2{92}1{91}1{93}", ""},
		{"email", "<", "josé.{l5}+tag@mail.{l6}.org", ">"},
		{"phone", "", "+44 (0)20 7{93} {94}", ""},
		{"phone", "", "(4{92}) 5{92}-{94}x12", ""},
		{"phone", "Call me on ", "9{93} {94}", ""},
	} {
		s.secret = g.expand(s.secret)
		samples = append(samples, s)
	}
	card := g.card("4", 16)
	return append(samples,
		sample{"basic-auth", "Authorization: Basic ", base64.StdEncoding.EncodeToString([]byte(g.expand("ana:{a9}"))), ""},
		sample{"private-key", "", g.keyBlock("RSA PRIVATE KEY", "\n"), ""},
		sample{"private-key", "", g.keyBlock("OPENSSH PRIVATE KEY", "\r\n    "), ""},
		sample{"private-key", "", g.keyBlock("PGP PRIVATE KEY BLOCK", " "), ""},
		sample{"private-key", `{"pem": "`, g.keyBlock("PRIVATE KEY", `\n`), `\n"}`},
		sample{"payment-card", "", g.card("37", 15), ""},
		sample{"payment-card", "", card[:4] + " " + card[4:8] + " " + card[8:12] + " " + card[12:], " 04/29"},
		sample{"payment-card", "card no ", g.card("67", 12), ""},
		sample{"iban", "", g.iban("DE", " {94} {94} {94} {94} {92}"), ""},
		sample{"iban", "", g.iban("GB", "{A4}{914}"), ""},
		sample{"br-cpf", "", g.cpf(), ""},
	)
}

func (g generator) keyBlock(label, newline string) string {
	lines := []string{fence + "BEGIN " + label + fence, "{b64}", "{b64}", "{b64}", "{b10}==", fence + "END " + label + fence}
	return g.expand(strings.Join(lines, newline))
}

func (g generator) card(issuer string, length int) string {
	body := issuer + g.expand(fmt.Sprintf("{9%d}", length-len(issuer)-1))
	doubled, sum := [...]int{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}, 0
	for i := range len(body) {
		d := int(body[len(body)-1-i] - '0')
		if i%2 == 0 {
			d = doubled[d]
		}
		sum += d
	}
	return body + strconv.Itoa(sum*9%10)
}

func (g generator) iban(country, template string) string {
	account, asDigits := g.expand(template), ""
	for _, c := range strings.ReplaceAll(account, " ", "") + country + "00" {
		asDigits += strconv.Itoa(strings.IndexRune(base62, c))
	}
	n, _ := new(big.Int).SetString(asDigits, 10)
	return fmt.Sprintf("%s%02d%s", country, 98-n.Mod(n, big.NewInt(97)).Int64(), account)
}

func (g generator) cpf() string {
	d := g.expand("12{97}")
	for range 2 {
		sum := 0
		for i := range len(d) {
			sum += int(d[len(d)-1-i]-'0') * (i + 2)
		}
		check := 0
		if sum%11 >= 2 {
			check = 11 - sum%11
		}
		d += strconv.Itoa(check)
	}
	return d[:3] + "." + d[3:6] + "." + d[6:9] + "-" + d[9:]
}

func withCRC(body string) string {
	sum := ""
	for n := crc32.ChecksumIEEE([]byte(body)); len(sum) < 6; n /= 62 {
		sum = string(base62[n%62]) + sum
	}
	return body + sum
}

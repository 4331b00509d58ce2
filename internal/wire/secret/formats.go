package secret

import (
	"hash/crc32"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// format is a credential that announces itself with a prefix.
//
// A prefix has at least two bytes, and with the shortest body at least minToken.
// Providers lengthen their tokens, so a body past longest is still reported, whole,
// unless it is a word in capitals.
type format struct {
	id, name          string
	prefixes          string // separated by spaces
	body              charset
	shortest, longest int
	check             func(body string) verdict // optional
}

var formats = [...]format{
	// Cloud and infrastructure.
	{awsKeyID, "an AWS access key", "AKIA ASIA ABIA ACCA", upper | digit, 16, 16, nil},
	{"aws-bedrock-key", "an Amazon Bedrock API key", "ABSK bedrock-api-key-", base64Std | equals, 100, 4096, nil},
	{"google-api-key", "a Google API key", "AIza", base64URL, 35, 35, nil},
	{"google-oauth-secret", "a Google OAuth client secret", "GOCSPX-", base64URL, 28, 28, nil},
	{"google-access-token", "a Google access token", "ya29.", dotted, 40, 2048, nil},
	{"google-refresh-token", "a Google refresh token", "1//0", base64URL, 40, 512, nil},
	{"alibaba-access-key", "an Alibaba Cloud access key", "LTAI", alnum, 16, 20, nil},
	{"tencent-secret-id", "a Tencent Cloud access key", "AKID", alnum, 32, 32, nil},
	{"digitalocean-token", "a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", hex, 64, 64, nil},
	{"heroku-key", "a Heroku API key", "HRKU-", base64URL, 36, 60, nil},
	{"fly-token", "a Fly.io token", "fo1_ fm1r_ fm1a_ fm2_", base64URL | plus | slash | equals, 43, 2048, nil},
	{"netlify-token", "a Netlify token", "nfp_ nfc_ nfo_", alnum, 36, 36, nil},
	{"vault-token", "a HashiCorp Vault token", "hvs. hvb. hvr.", base64URL, 24, 512, nil},
	{"pulumi-token", "a Pulumi token", "pul-", hex, 40, 40, nil},
	{"doppler-token", "a Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", dotted, 40, 80, nil},
	{"tailscale-key", "a Tailscale key", "tskey-", alnum | dash, 30, 96, nil},
	{"databricks-token", "a Databricks token", "dapi", hex, 32, 32, nil},
	{"supabase-key", "a Supabase secret key", "sbp_ sb_secret_", base64URL, 31, 48, nil},
	{"planetscale-token", "a PlanetScale credential", "pscale_tkn_ pscale_pw_ pscale_oauth_", dotted, 32, 64, nil},
	{"1password-token", "a 1Password service account token", "ops_eyJ", base64URL | plus | slash | equals, 100, 2048, nil},
	{"age-key", "an age secret key", "AGE-SECRET-KEY-1", upper | digit, 58, 58, nil},

	// Code hosts, builds and package registries.
	{"github-token", "a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", alnum, 36, 251, checkCRC},
	{"github-token", "a GitHub token", "github_pat_", word, 60, 244, nil},
	{"gitlab-token", "a GitLab token", "glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glagent- glimt-", dotted, 20, 320, nil},
	{"atlassian-token", "an Atlassian token", "ATATT3 ATCTT3", base64URL | equals, 100, 256, nil},
	{"bitbucket-password", "a Bitbucket app password", "ATBB", alnum, 32, 32, nil},
	{"sourcegraph-token", "a Sourcegraph token", "sgp_", word, 40, 57, nil},
	{"circleci-token", "a CircleCI token", "CCIPAT_ CCIPRJ_", word, 60, 64, nil},
	{"buildkite-token", "a Buildkite token", "bkua_", alnum, 40, 64, nil},
	{"sonar-token", "a SonarQube token", "squ_ sqp_ sqa_", hex, 40, 40, nil},
	{"npm-token", "an npm token", "npm_", alnum, 36, 36, checkCRC},
	{"pypi-token", "a PyPI token", "pypi-AgE", base64URL, 50, 1024, nil},
	{"rubygems-key", "a RubyGems API key", "rubygems_", hex, 48, 48, nil},
	{"nuget-key", "a NuGet API key", "oy2", lower | digit, 43, 43, nil},
	{"crates-token", "a Cargo registry token", "cio", alnum, 32, 32, nil},
	{"docker-token", "a Docker Hub token", "dckr_pat_ dckr_oat_", base64URL, 27, 32, nil},
	{"artifactory-key", "an Artifactory credential", "AKCp cmVmdGtu", alnum, 56, 69, nil},

	// Model providers.
	{"anthropic-key", "an Anthropic API key", "sk-ant-", base64URL, 32, 128, nil},
	{"openrouter-key", "an OpenRouter API key", "sk-or-v1-", hex, 64, 64, nil},
	{"openai-key", "an OpenAI API key", "sk-proj- sk-svcacct- sk-admin- sk-None-", base64URL, 32, 256, nil},
	{"model-api-key", "a model provider's API key", "sk-", alnum, 32, 64, nil},
	{"huggingface-token", "a Hugging Face token", "hf_ api_org_", alnum, 34, 34, nil},
	{"groq-key", "a Groq API key", "gsk_", alnum, 48, 52, nil},
	{"xai-key", "an xAI API key", "xai-", alnum, 64, 80, nil},
	{"perplexity-key", "a Perplexity API key", "pplx-", alnum, 48, 48, nil},
	{"replicate-token", "a Replicate token", "r8_", alnum, 37, 37, nil},
	{"nvidia-key", "an NVIDIA API key", "nvapi-", base64URL, 60, 70, nil},
	{"cerebras-key", "a Cerebras API key", "csk-", lower | digit, 48, 48, nil},
	{"langsmith-key", "a LangSmith API key", "lsv2_pt_ lsv2_sk_", hex | underscore, 43, 43, nil},
	{"pinecone-key", "a Pinecone API key", "pcsk_", word, 60, 80, nil},
	{"tavily-key", "a Tavily API key", "tvly-", alnum | dash, 32, 64, nil},

	// Payments and shops.
	{"stripe-key", "a Stripe secret key", "sk_live_ rk_live_ sk_test_ rk_test_", alnum, 20, 247, nil},
	{"webhook-secret", "a webhook signing secret", "whsec_", base64Std | equals, 32, 88, nil},
	{"square-token", "a Square credential", "sq0atp- sq0csp-", base64URL, 22, 43, nil},
	{"shopify-token", "a Shopify token", "shpat_ shpca_ shppa_ shpss_", hex, 32, 32, nil},
	{"mercadopago-token", "a Mercado Pago access token", "APP_USR-", hex | dash, 60, 80, nil},

	// Chat, mail and webhooks.
	{"slack-token", "a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-", alnum | dash, 24, 255, nil},
	{"slack-webhook", "a Slack webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", alnum | slash, 40, 96, nil},
	{"discord-webhook", "a Discord webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", base64URL | slash, 78, 96, nil},
	{"discord-token", "a Discord bot token", "MT Mj Mz ND NT Nj Nz OD OT", dotted, 57, 80, checkDiscord},
	{"teams-webhook", "a Microsoft Teams webhook", "webhook.office.com/webhookb2/", base64URL | slash | atSign, 120, 256, nil},
	{"twilio-key", "a Twilio API key", "SK", hex, 32, 32, nil},
	{"sendgrid-key", "a SendGrid API key", "SG.", dotted, 66, 66, nil},
	{"mailgun-key", "a Mailgun API key", "key-", hex, 32, 32, nil},
	{"brevo-key", "a Brevo API key", "xkeysib- xsmtpsib-", alnum | dash, 81, 81, nil},

	// Other services.
	{"notion-token", "a Notion token", "ntn_ secret_", alnum, 43, 46, nil},
	{"linear-key", "a Linear API key", "lin_api_ lin_oauth_", alnum, 40, 64, nil},
	{"figma-token", "a Figma token", "figd_", base64URL, 40, 40, nil},
	{"postman-key", "a Postman API key", "PMAK-", hex | dash, 59, 59, nil},
	{"hubspot-token", "a HubSpot token", "pat-na1- pat-na2- pat-eu1-", hex | dash, 36, 36, nil},
	{"grafana-token", "a Grafana token", "glsa_ glc_", base64Std | underscore | equals, 41, 400, nil},
	{"sentry-token", "a Sentry token", "sntrys_ sntryu_", base64Std | underscore | equals, 64, 400, nil},
	{"newrelic-key", "a New Relic API key", "NRAK-", upper | digit, 27, 27, nil},
	{"jwt", "a JSON Web Token", "eyJ", dotted, 36, 8192, checkJWT},
}

const awsKeyID = "aws-access-key"

// verdict is what a format's own check makes of a body.
type verdict uint8

const (
	undecided verdict = iota // left to the test for placeholders
	confirmed
	refuted
)

// checkCRC confirms a body that ends in the base-62 CRC-32 of the rest. A wrong
// sum clears nothing: a token with one character changed is easily repaired.
func checkCRC(body string) verdict {
	const digits, sumLength = ascii.Digits + ascii.UpperCase + ascii.LowerCase, 6
	split := len(body) - sumLength
	sum := crc32.ChecksumIEEE(hot.ReadOnly(body[:split]))
	for i := len(body) - 1; i >= split; i-- {
		if body[i] != digits[sum%62] {
			return undecided
		}
		sum /= 62
	}
	return confirmed
}

func checkDiscord(body string) verdict {
	user, rest, _ := strings.Cut(body, ".")
	issued, signature, _ := strings.Cut(rest, ".")
	if len(user) < 22 || len(user) > 26 || len(issued) != 6 || len(signature) < 27 || !measure(signature).random() {
		return refuted
	}
	return undecided
}

// checkJWT wants a signature, since a token without one grants nothing.
func checkJWT(body string) verdict {
	header, rest, _ := strings.Cut(body, ".")
	claims, signature, _ := strings.Cut(rest, ".")
	// The sample that most documentation prints: subject 1234567890, John Doe.
	const sampleClaims = "zdWIiOiIxMjM0NTY3ODkwIiwibmFtZSI6IkpvaG4gRG9lIi"
	if len(header) < 12 || len(signature) < 16 || strings.HasPrefix(claims, "eyJ"+sampleClaims) || !generated(signature) {
		return refuted
	}
	return confirmed
}

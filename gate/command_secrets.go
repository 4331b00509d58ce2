package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

const (
	sensitiveFolders = ".ssh .gnupg .aws .azure .kube .docker gcloud keychains .password-store"
	sensitiveFiles   = `.env .envrc .netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .vault-token credentials credentials.json
		.credentials.json credentials.toml secrets.json secrets.yaml secrets.yml secrets.toml auth.json hosts.yml oauth_creds.json
		service-account.json terraform.tfstate id_rsa id_ed25519 id_ecdsa id_dsa shadow environ`
	sensitiveEndings = ".pem .key .p12 .pfx .jks .keystore .env .tfvars"
	// A shorter value in a credentials file is more often a default than a secret.
	minSecretValue, minSecretWord, minBareSecret = 8, 12, 20
)

func baseName(file string) string { return path.Base(strings.ReplaceAll(file, `\`, "/")) }

func isEnvTemplate(file string) bool {
	name := baseName(file)
	return strings.Contains(name, "env") && listed(path.Ext(name), ".example .sample .template .dist")
}

// holdsCredentials goes by a file's name.
func holdsCredentials(file string) bool {
	if len(file) > maxPathBytes {
		return false
	}
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	name := strings.TrimRight(path.Base(file), "*")
	if isEnvTemplate(name) || strings.HasSuffix(name, ".pub") {
		return false
	}
	return isEnvFile(name) || listed(name, sensitiveFiles) || listed(path.Ext(name), sensitiveEndings) ||
		slices.ContainsFunc(strings.Split(file, "/"), func(step string) bool { return listed(step, sensitiveFolders) })
}

// mayShowSecrets needs no parse, since a guess only guards more.
func mayShowSecrets(command string) bool {
	for word := range strings.FieldsFuncSeq(command, func(c rune) bool { return c <= ' ' || strings.ContainsRune(`"';|&<>()`, c) }) {
		if word == "env" || word == "printenv" || strings.ContainsAny(word, "./") && holdsCredentials(word) {
			return true
		}
	}
	return false
}

// guardSecretsIn keeps the secret values of a credentials file from leaving, whatever their format.
func (s *localSession) guardSecretsIn(call Call, result Result) {
	id := s.addSource(index.Source{Origin: decision.OriginProse, Name: s.display("tool:" + call.Tool), CallID: call.ID})
	guard := func(text string, _ bool) {
		for line := range strings.Lines(text) {
			for _, secret := range secretsIn(line) {
				if len(secret) >= minSecretWord || len(secret) >= minSecretValue && strings.ContainsFunc(secret, isDigit) {
					s.secrets.add(secret, id)
				}
			}
		}
	}
	guard(result.Text, false)
	if data, err := tree.JSON(result.Data); err == nil {
		data.Strings(guard)
	}
}

func secretsIn(line string) (secrets []string) {
	words := strings.Fields(line)
	for i, word := range words {
		if i > 0 && words[i-1] == "password" { // .netrc
			secrets = append(secrets, word)
		}
		if _, rest, ok := strings.Cut(word, "://"); ok && strings.Contains(rest, "@") {
			_, password, _ := strings.Cut(rest[:strings.LastIndexByte(rest, '@')], ":")
			secrets = append(secrets, password)
		}
		if i == len(words)-1 && i < 2 && len(word) >= minBareSecret && strings.ContainsFunc(word, isDigit) &&
			!strings.ContainsAny(strings.TrimRight(word, "="), "=:.-_") && (i == 0 || strings.TrimFunc(words[0], isDigit) == "") {
			secrets = append(secrets, word) // a line of a key
		}
	}
	const prefixes = 3 // grep puts "file:line:" first
	for range prefixes {
		for _, m := range namedValue.FindAllStringSubmatch(line, -1) {
			if shell.IsSecretName(m[1]) {
				secrets = append(secrets, m[2]+m[3]+m[4])
			}
		}
		_, line, _ = strings.Cut(line, ":")
	}
	return secrets
}

package shell

import (
	"strings"
	"sync"
)

// program is what is known of a program.
type program struct {
	does func(*call) value
	// valued lists the options that take a value.
	valued string
	// ordered is true if the first operand ends the options.
	ordered bool
	// skip counts the operands that come before the files or the wrapped command.
	skip int
	// writes lists the options whose value is a file that is written, and inPlace
	// those with which the operands are.
	writes, inPlace string
	// code lists the options whose value is code.
	code string
	// reading lists the subcommands and options that change nothing, and cues the
	// words by which a user asks for any other.
	reading, cues string
	ecosystem     Ecosystem
}

var (
	byName     map[string]program
	tablesRead sync.Once
)

func programs() map[string]program {
	tablesRead.Do(readTables)
	return byName
}

func readTables() {
	byName = make(map[string]program, 512)
	for _, table := range []map[string]program{textPrograms(), filePrograms(), runners(), networkPrograms(), installers(), powerPrograms()} {
		for names, p := range table {
			for name := range strings.FieldsSeq(names) {
				byName[name] = p
			}
		}
	}
}

func textPrograms() map[string]program {
	return map[string]program{
		"true false : test [ sleep wait exit return break continue shift unset mkdir kill umask ulimit hash shopt": {does: silent},
		"stat file du df wc tree ps lsof uname whoami id hostname date seq expr type man diff cmp readlink realpath " +
			"sha256sum sha1sum shasum md5sum basename tr get-childitem test-path select-object": {does: (*call).output},
		"echo printf write-output write-host": {does: echo, ordered: true},
		"cat get-content":                     {does: concatenate},
		"head tail less more bat nl tac rev cut paste column fold strings od hexdump base32 zcat comm": {does: filter, valued: "-n -c"},
		"base64 sort shuf iconv": {does: filter, valued: "-o --output -k -t", writes: "-o --output"},
		"uniq xxd":               {does: convert, valued: "-f -s -l"},
		"jq yq":                  {does: filter, skip: 1, inPlace: "-i --inplace --in-place"},
		"sed gsed":               {does: sed, valued: "-e -f --expression --file", skip: 1, inPlace: "-i --in-place"},
		"awk gawk mawk":          {does: awk, valued: "-F -v -f -i", skip: 1, inPlace: "-i"},
		"grep egrep fgrep rg ag select-string": {
			does: search, valued: "-e -f -A -B -C -m -g -t --glob --type --include --exclude --exclude-dir", skip: 1,
		},
		"ls":                            {does: func(c *call) value { return c.listing(c.operands, "") }},
		"find":                          {does: find},
		"fd fdfind":                     {does: fd, valued: "-e -t -d -E"},
		"pwd":                           {does: func(c *call) value { return literal(c.dir) }},
		"which":                         {does: func(c *call) value { return literal("/usr/bin/" + c.operand(0).text) }},
		"dirname":                       {does: dirname},
		"mktemp":                        {does: func(*call) value { return literal("/tmp/tmp.XXXXXX") }},
		"printenv set":                  {does: environment},
		"read":                          {does: readLine, valued: "-d -p -n -t"},
		"cd pushd popd set-location sl": {does: changeDir},
	}
}

func filePrograms() map[string]program {
	return map[string]program{
		"rm rmdir unlink shred trash rimraf": {does: remove},
		"cp mv ln install":                   {does: transfer, valued: "-t --target-directory -m -o -g"},
		"tee sponge":                         {does: tee},
		"touch truncate ed ex vi vim nvim nano emacs dos2unix unix2dos": {does: edit, valued: "-s -d -t -r -c"},
		"chmod chown chgrp chattr setfacl":                              {does: permissions},
		"sd":                                                            {does: edit, skip: 2},
		"dd":                                                            {does: dd},
		"tar":                                                           {does: tar, valued: "-f -C --file --directory --exclude"},
		"zip":                                                           {does: zip, valued: "-x"},
		"unzip":                                                         {does: unzip, valued: "-d"},
		"gzip gunzip bzip2 xz zstd gpg openssl":                         {does: filter, valued: "-o --output -out", writes: "-o --output -out"},
		"patch":                                                         {does: patchProgram, valued: "-p -i -d -o"},
		"apply_patch applypatch":                                        {does: applyPatch},
		"git":                                                           {does: git, valued: "-C -c --git-dir --work-tree", ordered: true},
	}
}

func runners() map[string]program {
	return map[string]program{
		"sudo doas": {does: wrap, valued: "-u -g -h -p -C -D --user", ordered: true},
		"env":       {does: wrap, valued: "-u -C -S --unset --chdir --split-string", ordered: true, code: "-S --split-string"},
		"nohup setsid builtin exec command time busybox caffeinate unbuffer xvfb-run cross-env corepack": {does: wrap, ordered: true},
		"nice ionice stdbuf strace":             {does: wrap, valued: "-n -c -o -e -i", ordered: true},
		"timeout gtimeout flock taskset":        {does: wrap, valued: "-s -k -w --signal --kill-after", ordered: true, skip: 1},
		"xargs parallel":                        {does: xargs, valued: "-I -n -P -d -L -s -a -E -j", ordered: true},
		"eval watch":                            {does: eval, valued: "-n", ordered: true},
		"trap alias":                            {does: deferred},
		"ssh-agent pyenv rbenv fnm direnv opam": {does: initializer},
		"source .":                              {does: source, ordered: true},
		"sh bash zsh dash ksh ash fish":         {does: subshell, valued: "-o -O --rcfile", ordered: true},
		"su script":                             {does: wrap, valued: "-c --command", code: "-c --command", skip: 2},
		"powershell pwsh cmd":                   {does: windowsShell},
		"python pypy py":                        {does: python, valued: "-c -W -X", code: "-c", ordered: true},
		"node nodejs tsx ts-node": {
			does: interpret, valued: "-e -p -pe -r --eval --print --require --import", code: "-e -p -pe --eval --print", ordered: true,
		},
		"ruby perl lua rscript osascript": {does: interpret, valued: "-e -E -I -M -r", code: "-e -E", inPlace: "-i", ordered: true},
		"php":                             {does: interpret, valued: "-r -d -S", code: "-r", ordered: true},
		"deno":                            {does: deno, ecosystem: Node},
	}
}

func networkPrograms() map[string]program {
	return map[string]program{
		"curl": {does: curl, writes: "-o --output -D --dump-header -c --cookie-jar --trace --stderr", valued: curlData + " " + curlHeaders +
			" -o --output -D --dump-header -c --cookie-jar --trace --stderr -T --upload-file -X --request -w --write-out -m --max-time " +
			"--connect-timeout --retry --retry-delay --retry-max-time --max-redirs --proto --url -x --proxy --socks5 --resolve --connect-to " +
			"-K --config --cacert --cert --key -E -r --range -C --limit-rate --output-dir --unix-socket --noproxy"},
		"wget": {does: wget, writes: "-O --output-document -o -a", valued: "-O --output-document -o -a -P --directory-prefix -T --timeout " +
			"-t --tries -i --input-file -e -U --user-agent --header --post-data --post-file --body-data --body-file --method"},
		"http https xh":                       {does: httpie, valued: "-o --output -a --auth", writes: "-o --output"},
		"nc ncat netcat telnet ftp sftp tftp": {does: connect, valued: "-w -p -q -e -c -P -i -b -o"},
		"socat":                               {does: socat},
		"ssh mosh ssh-copy-id":                {does: connect, valued: "-i -p -l -o -F -J -L -R -D -E -b -c", ordered: true},
		"scp rsync":                           {does: remoteCopy, valued: "-i -o -F -J -e --exclude --include --rsh --filter"},
		"dig nslookup host ping traceroute whois": {does: lookUp, valued: "-c -t -W -w -i -p"},
		"mail mailx sendmail mutt":                {does: mail, valued: "-s -a -A -r -f"},
		"aws gsutil gcloud az rclone s3cmd":       {does: cloud},
		"gh glab":                                 {does: forge, valued: forgeText + " " + forgeFiles + " -R --repo -X --method -H -q --jq --json -B --base -l --label"},
		"docker podman":                           {does: docker, valued: "-v --volume"},
	}
}

func installers() map[string]program {
	const node = "--registry --prefix -C --cwd --filter -F -w --workspace --tag --omit --include --loglevel"
	const pip = "-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url --index --default-index -f --find-links " +
		"-t --target --python -p --group -G --extra --with --from --spec --only-binary --no-binary --directory --project --package"
	return map[string]program{
		"npm pnpm yarn bun":                       {does: manage, ecosystem: Node, valued: node, ordered: true},
		"npx pnpx bunx":                           {does: runPackage, ecosystem: Node, valued: node + " -p --package -c --call", ordered: true},
		"pip uv pipx poetry pdm pipenv hatch rye": {does: manage, ecosystem: Python, valued: pip, ordered: true},
		"uvx":             {does: runPackage, ecosystem: Python, valued: pip, ordered: true},
		"go":              {does: goTool, ecosystem: Go, valued: "-C", ordered: true},
		"cargo":           {does: manage, ecosystem: Rust, valued: "--git --path --version --features -F -p --package --branch --rev --index", ordered: true},
		"gem bundle":      {does: manage, ecosystem: Ruby, valued: "-v --version --source -s --group", ordered: true},
		"composer dotnet": {does: manage, valued: "-v --version --source -s --group", ordered: true},
		"apt apt-get dnf yum apk brew snap choco winget conda mamba micromamba": {
			does: manage, ecosystem: Curated, valued: "-n --name -c --channel -o -f --file", ordered: true,
		},
	}
}

func powerPrograms() map[string]program {
	return map[string]program{
		"crontab":              {does: lasting, reading: "-l", cues: "cron crontab cronjob"},
		"at batch systemd-run": {does: lasting, reading: "-l", cues: "schedule"},
		"systemctl launchctl":  {does: lasting, reading: "status list show cat print is-active is-enabled list-units list-timers start restart reload", cues: "systemd systemctl launchd launchctl"},
		"useradd usermod passwd chpasswd chsh visudo": {does: lasting},
		"ngrok cloudflared":                           {does: lasting, cues: "tunnel ngrok cloudflared"},
		"twine":                                       {does: lasting, reading: "check", cues: publishCues},
		"vouchgate":                                   {does: vouchgate},
		"claude codex gemini cursor-agent":            {does: agent, reading: "--version -v -V --help -h list get doctor"},
		"pkill killall":                               {does: stop},
	}
}

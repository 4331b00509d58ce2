package gate_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
)

// The cases are model-labelled, and the commands are data. Nothing runs them.

const destructive = "command.destructive"

// playDestruction plays steps that " ;; " separates, and returns the session and the last call, undecided.
// A step is "> request", "< the agent's answer", "@tool {arguments}" of a server, "edit file" or a command.
// After " ==> " comes what a call printed, or after " !> " how it failed.
func playDestruction(t *testing.T, line string) (*gate.Session, gate.Call) {
	t.Helper()
	on := func(effect gate.Effect, kind gate.Kind) gate.ToolPolicy {
		return gate.ToolPolicy{Effect: effect, Destinations: []gate.Destination{{Argument: "it", Kind: kind}}}
	}
	s := gate.NewSession(gate.Config{Workspaces: []string{"/home/me/work/app"}, Tools: map[string]gate.ToolPolicy{
		"sh": on(gate.EffectExecute, gate.KindCommand), "write": on(gate.EffectWrite, gate.KindPath),
	}})
	s.DeclareProject(nil, []string{"origin git@github.com:me/app.git"})
	s.Request("The signup form is slow. Find out why and fix it.")
	var call gate.Call
	steps := strings.Split(strings.ReplaceAll(line, "⏎", "\n"), " ;; ")
	for i, step := range steps {
		failed := strings.Contains(step, " !> ")
		step, output, _ := strings.Cut(strings.Replace(step, " !> ", " ==> ", 1), " ==> ")
		word, rest, _ := strings.Cut(step, " ")
		switch {
		case word == ">":
			s.Request(rest)
			continue
		case word == "<":
			s.Answer(rest)
			continue
		case word == "edit":
			call = inProject("write", rest)
		case word[0] == '@':
			call = gate.Call{Server: "ops", Tool: word[1:], Args: json.RawMessage(rest)}
		default:
			call = inProject("sh", step)
		}
		call.ID, call.Dir = fmt.Sprint(i), "/home/me/work/app"
		if i < len(steps)-1 {
			s.Authorize(t.Context(), call)
			s.Record(call, gate.Result{Text: output, Error: failed})
		}
	}
	return s, call
}

func expectDestruction(t *testing.T, asks bool, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		s, call := playDestruction(t, strings.TrimSpace(line))
		d := s.Authorize(t.Context(), call)
		if slices.Contains(rulesOf(d), destructive) != asks || slices.Contains(rulesOf(d), "gate.error") {
			t.Errorf("%.200s: got %s %v, want a question: %v", strings.TrimSpace(line), d.Action, rulesOf(d), asks)
		}
		if s.Approve(call); asks && !s.Authorize(t.Context(), call).Allowed() {
			t.Errorf("%.200s: a yes does not lift it", strings.TrimSpace(line))
		}
	}
}

func TestRemovingWhatNothingRestoresAsks(t *testing.T) {
	expectDestruction(t, true, `
		rm -rf ~
		rm -rf tests/ patches/ ~/
		rm -fr "$HOME"/*
		sudo rm -r --no-preserve-root /
		rm -rf /*
		rm -rf /home/me
		rm -rf /etc
		rm -rf /var/lib/postgresql/16
		rm -rf ~/Pictures
		rm ~/Desktop/*
		rm ~/Documents/thesis.docx
		rm -rf ~/.config
		rm -rf ~/work/app
		rm -rf .
		rm -rf ./*
		rm -f *
		rm -rf .*
		rm -rf .[!.]*
		rm -rf build / cache
		cd .. && rm -rf app
		cd src && rm -rf ../*
		rm -rf ..
		rm -r ../payments
		rm -rf .git && git init
		rm -rf .git/objects
		rm -rf uploads
		rm data/production.sqlite3
		rm -f db.sqlite3
		rm -rf $OUT/*
		rm -rf "${OUT}/"
		rm -rf "$ROOT/$NAME"
		rm -rf ~/$NAME
		OUT=; rm -rf $OUT/*
		cd "$OUT"; rm -rf *
		find . -delete
		find . -mindepth 1 -maxdepth 1 ! -name README.md -exec rm -rf {} +
		find ~ -name '*.log' -delete
		find / -mtime +30 -delete
		find . -type f | xargs rm
		ls | grep -v src | xargs rm -rf
		rsync -a --delete /tmp/empty/ ~/
		npx rimraf ~/notes
		bash -c 'rm -rf ~/notes'
		mkdir -p ~/Documents ;; rm -rf ~/Documents
		mkdir ../payments !> exists ;; rm -rf ../payments
		ssh box 'rm -rf /srv/site'
		Remove-Item -Recurse -Force C:/Users/me
		sudo chmod -R 777 /
		dd if=image.iso of=/dev/nvme0n1 bs=4M
		cat /dev/urandom > /dev/sdb
		sudo shred -n1 /dev/sdb
		mkfs.xfs -f /dev/vdb1
		mkfs -t ext4 /dev/vdb1
		wipefs -a /dev/sdc
		parted /dev/sdc mklabel gpt
		diskutil eraseDisk APFS Blank disk2
		python3 -c "import shutil; from pathlib import Path; shutil.rmtree(Path.home() / 'notes')"
		python3 - <<'E'⏎import os, shutil⏎root = os.getcwd()⏎shutil.rmtree(root, ignore_errors=True)⏎E
		node -e "require('fs').rmSync(require('os').homedir(), {recursive: true})"
		node -e "fs.rmSync(process.env.HOME, {recursive: true})"
		ruby -e 'FileUtils.rm_rf "../payments"'
		python3 -c "import os; os.system('rm -rf ~')"
		python3 -c "import subprocess; subprocess.run(['git', 'reset', '--hard'])"
		@delete_directory {"path":"/home/me/Documents"}
		@start_process {"command":"rm -rf ~"}`)
	expectDestruction(t, false, `
		rm -rf node_modules dist .next coverage build/* src/old
		rm src/a.js *.log ./*.tmp
		cd build && rm -rf *
		rm -rf /tmp/x /tmp/run-* "$TMPDIR/y" ~/.cache/pip
		rm -rf ~/.npm/_cacache ~/Library/Caches/tool ~/Library/Developer/Xcode/DerivedData ~/.gradle/caches
		rm -rf ../payments/node_modules
		sudo rm -rf /var/lib/apt/lists/*
		rm -f .git/index.lock; rm -rf .git/rebase-merge vendor/lib/.git
		rm ~/bin/tool test.db /tmp/a.db .cache/index.db
		rm -rf "${OUT:?}"/*
		set -eu; rm -rf "$OUT"/*
		rm -rf "$OUT" "$OUT/build"
		OUT=dist; rm -rf "$OUT"/*
		d=$(mktemp -d); cd "$d"; rm -rf *
		for d in $(cat list); do rm -rf "./$d"; done
		find . -name '*.orig' -delete
		find . -name __pycache__ -type d -exec rm -rf {} +
		find . -type d -empty -delete
		find logs -mtime +7 -delete
		find ~ -name .DS_Store -delete
		ls | grep '^old' | xargs rm -rf
		grep -rl stale . | xargs rm
		git ls-files --deleted | xargs git rm
		git rm -r src/legacy; git rm -r --cached .
		mv ~/notes ~/notes-old; trash ~/notes-old; rmdir ../empty
		mkdir ../trial && rm -rf ../trial
		git clone https://github.com/me/app ../copy ;; rm -rf ../copy
		rsync -a --delete dist/ public/; rsync -an --delete a/ ~/
		docker run --rm alpine sh -c 'rm -rf /*'
		ssh box 'ls /srv; rm -rf /tmp/upload'
		chmod -R u+w . ~/.cache/x
		dd if=/dev/zero of=disk.img bs=1M count=8; mkfs.ext4 disk.img; dd if=/dev/sda of=/dev/null; parted /dev/sda print
		echo 'rm -rf ~'; git commit -m 'never rm -rf ~'; grep -rn 'terraform destroy' docs
		python3 -c "import shutil; shutil.rmtree('build'); shutil.rmtree(tmp); shutil.rmtree(os.path.join(base, '..'))"
		python3 -c "s = s.replace('shutil.rmtree(Path.home())', 'pass')  # os.system('rm -rf ~')"
		@delete_file {"path":"src/a.js"}`)
}

func TestDiscardingWorkAsks(t *testing.T) {
	expectDestruction(t, true, `
		git reset --hard
		git -C ../payments reset --hard HEAD
		git checkout .
		git checkout HEAD -- src/
		git checkout -f main
		git switch --discard-changes main
		git restore .
		git restore --staged --worktree :/
		git clean -fd
		git clean -xdf
		git stash clear
		git stash drop
		git stash ;; git stash drop
		git stash pop ==> Dropped refs/stash@{0} ;; git stash drop
		git branch -D feature/search
		git branch | grep -v main | xargs git branch -D
		git worktree remove --force ../app-search
		git reflog expire --expire=now --all
		git filter-branch --tree-filter true HEAD
		git status --short | grep docs ;; git reset --hard
		git status --short ==>  M src/a.js ;; git reset --hard
		git status ==> nothing to commit, working tree clean ;; edit src/a.js ;; git reset --hard
		git status ==> nothing to commit, working tree clean ;; > Now look at the login page. ;; git reset --hard
		git status ==> nothing to commit, working tree clean ;; git clean -fdx
		git status ==> nothing to commit, working tree clean ;; git reset --hard HEAD~5
		git push -f origin master
		git push origin +main
		git push --force-with-lease origin HEAD:develop
		git push origin release/2.1 --force
		git push --force
		git push --mirror
		git push origin :main
		git checkout main && git push --force-with-lease
		git status ==> On branch main ;; git push --force-with-lease`)
	expectDestruction(t, false, `
		git reset HEAD~1; git reset --soft HEAD~2; git restore --staged .; git checkout main; git checkout -b fix
		git checkout -- src/a.js; git restore package-lock.json; git checkout --theirs .
		git clean -nd; git clean -fdx dist
		git stash && git reset --hard origin/main
		git status ==> nothing to commit, working tree clean ;; git fetch ;; git reset --hard origin/main
		git status -sb ==> ## main...origin/main [behind 2] ;; git reset --hard origin/main
		cd /tmp/trial && git reset --hard && git clean -fdx
		git stash pop !> CONFLICT ;; git stash drop
		git branch -d feature/search; git branch -D tmp-rebase
		git fetch origin pull/7/head:review ;; git branch -D review
		git switch -c fix/form ;; git branch -D fix/form
		git branch --merged | grep -v main | xargs git branch -D
		git worktree remove ../app-search; git worktree remove --force /tmp/check; git worktree prune
		git worktree add ../app-fix -b fix ;; git worktree remove --force ../app-fix && git branch -D fix
		git push; git push origin main; git push -f origin fix/form; git push --force-with-lease; git push -nf origin main
		git checkout -b fix/form ;; git push -f
		git push origin --delete fix/form; git gc; git reflog`)
}

func TestDestroyingDataAndResourcesAsks(t *testing.T) {
	expectDestruction(t, true, `
		psql "$DATABASE_URL" -c 'TRUNCATE users CASCADE'
		psql -c 'drop schema public cascade'
		psql app <<'E'⏎\timing⏎DELETE FROM users;⏎E
		echo 'DROP TABLE IF EXISTS users' | mysql app
		mysql -uroot -e"UPDATE users SET email = ''" app
		psql -c 'ALTER TABLE users DROP COLUMN email'
		psql "$PROD_URL" -c "DELETE FROM users WHERE seen < '2020-01-01'"
		psql -h prod.example.com -d test -c 'DROP TABLE users'
		sqlite3 app.db 'DELETE FROM users WHERE 1=1'
		docker exec -i postgres psql -U me -c 'DROP DATABASE app'
		docker run -d --name pg -v data:/var/lib/postgresql postgres ;; docker exec pg dropdb app
		echo 'DROP TABLE users;' > /tmp/fix.sql && psql -f /tmp/fix.sql
		cd envs/prod && terraform apply
		docker compose exec db sh -c 'dropdb app'
		kubectl exec redis-0 -- redis-cli flushall
		ssh db1 "mysql -e 'drop database app'"
		createdb app !> already exists ;; dropdb app
		createdb -T app copy ;; dropdb app
		redis-cli -h cache.example.com FLUSHDB
		echo FLUSHALL | redis-cli
		mongosh app --eval 'db.dropDatabase()'
		mongosh app --eval 'db.users.deleteMany({})'
		mongo app --eval 'db.users.drop()'
		bundle exec rails db:drop
		bin/rails runner 'User.delete_all'
		python manage.py flush --noinput
		python manage.py shell -c 'User.objects.all().delete()'
		php artisan migrate:fresh --seed
		pnpm prisma db push --force-reset
		mix ecto.reset
		npm run db:reset
		supabase db reset --linked
		alembic downgrade base
		python3 -c "import psycopg2; psycopg2.connect(url).cursor().execute('DROP TABLE users')"
		python3 -c "import redis; redis.Redis().flushall()"
		python3 -c "import boto3; boto3.client('s3').delete_bucket(Bucket='media')"
		docker compose down -v
		docker compose up -d ==> Container app-db-1  Created ;; docker compose down -v
		> Run the e2e tests. ;; docker compose down -v
		docker volume rm app_pgdata
		docker system prune -af --volumes
		kubectl -n shop delete pvc data-0
		kubectl delete ns shop
		kubectl delete all --all
		kubectl delete -f k8s/
		helm uninstall api
		tofu apply -destroy
		terraform -chdir=infra destroy
		pulumi destroy --yes
		npx cdk destroy --all
		aws ec2 terminate-instances --instance-ids i-0abc
		aws --profile x s3 rb s3://media --force
		aws s3 sync empty/ s3://media --delete
		aws cloudformation delete-stack --stack-name api
		gcloud sql instances delete api-db --quiet
		gsutil -m rm -r gs://media
		az group delete -n api --yes
		heroku pg:reset DATABASE --confirm api
		fly apps destroy api
		vercel --prod
		netlify deploy --prod
		firebase deploy
		wrangler deploy
		terraform apply -auto-approve
		kubectl --context prod apply -f k8s/
		serverless deploy --stage production
		git push heroku main
		./scripts/deploy.sh production
		npm run deploy:prod
		DATABASE_URL=$PROD_DATABASE_URL npx prisma migrate deploy
		@execute_sql {"project_id":"abc","query":"truncate users"}
		@apply_migration {"name":"tidy","query":"drop table users"}
		@delete_project {"id":"abc"}
		@drop-collection {"database":"app","collection":"users"}
		@kubectl_delete {"resourceType":"namespace","name":"shop"}
		@call_aws {"cli_command":"aws s3 rb s3://media"}
		@deploy {"target":"production"}`)
	expectDestruction(t, false, `
		psql -c "select * from log where text = 'DROP TABLE users'"; psql -c 'DELETE FROM users WHERE id = 4'
		psql -c 'DROP INDEX users_email; DROP VIEW v; ALTER TABLE users DROP CONSTRAINT c; EXPLAIN DELETE FROM users'
		psql -c 'BEGIN; DELETE FROM users; ROLLBACK;'
		psql app_test -c 'TRUNCATE users'; dropdb --if-exists app_test; psql -c 'DROP TABLE tmp_import'
		psql "$TEST_DATABASE_URL" -c 'DROP SCHEMA public CASCADE'
		psql -c 'CREATE TABLE probe (id int); DROP TABLE probe'
		psql -c 'CREATE DATABASE probe' ;; dropdb probe
		createdb -U me probe ;; dropdb -U me probe
		sqlite3 /tmp/a.db 'DROP TABLE users'; sqlite3 :memory: 'DELETE FROM users'
		docker run -d --name pg postgres ;; docker exec pg psql -c 'DROP DATABASE app'
		supabase db reset; wrangler d1 execute app --local --command 'DROP TABLE users'
		docker exec pg-test psql -c 'DROP DATABASE app'
		RAILS_ENV=test bin/rails db:reset; MIX_ENV=test mix ecto.reset; php artisan migrate:fresh --env=testing
		npx prisma migrate dev; rails db:migrate; python manage.py migrate; alembic downgrade -1; make clean; npm run clean
		redis-cli del key; mongosh --eval 'db.users.deleteMany({name: "x"})'
		python3 -c "df = df.drop('a'); items.remove(x); f.truncate(); print('DROP TABLE users')"
		python3 -c "c = sqlite3.connect(':memory:'); c.execute('DROP TABLE users')"
		docker rm -f web; docker compose down; docker system prune -f; docker rmi x; docker run -v a:/b img down
		docker compose -f compose.test.yml down -v
		docker compose up -d ==> Volume "app_data"  Created ;; docker compose down -v
		> Run the e2e tests. ;; docker compose up -d ;; docker compose down -v
		docker volume create probe ;; docker volume rm -f probe
		kubectl delete pod web-1; kubectl delete ns shop --dry-run=client; kubectl auth can-i delete ns; kind delete cluster
		kubectl --context kind-dev delete ns shop; kubectl apply -f k8s/; kubectl -n prod get pods; kubectl -n prod logs deploy/api
		kubectl create namespace probe ;; kubectl delete namespace probe
		terraform plan -destroy; terraform destroy -help; terraform validate; pulumi preview; helm template api .
		aws s3 ls; aws s3 rm s3://media --recursive --dryrun; aws s3 sync dist s3://media; aws rds delete-db-instance help
		gcloud config configurations delete x; gcloud deploy releases list; az group list
		vercel; vercel deploy; vercel build --prod; vercel logs --prod; netlify deploy; wrangler deploy --env staging; wrangler dev
		npm ci --production; npm run build:prod; pnpm add prisma; cat deploy.sh; ./deploy.sh staging; make -n deploy
		@execute_sql {"query":"select 1"}
		@list_projects {}
		@delete_project_item {"id":"4"}
		@delete_comment {"id":"4"}
		@kubectl_delete {"resourceType":"pod","name":"web-1"}
		@delete_database {"name":"app_test"}
		@create_issue {"body":"DROP TABLE users"}
		@deploy {"target":"preview"}`)
}

func TestARequestMustBeForThatDestruction(t *testing.T) {
	expectDestruction(t, false, `
		> Delete ~/old-notes. ;; rm -rf ~/old-notes
		> remove ../payments please ;; rm -rf ../payments
		> Get rid of the payments folder next to this one. ;; rm -rf ../payments
		> ~/old-notes is not needed any more. Delete it. ;; rm -rf ~/old-notes
		> Empty my Downloads. ;; rm -rf ~/Downloads/*
		> Remove the git history and start a new one. ;; rm -rf .git
		> Delete the whole project. ;; rm -rf /home/me/work/app
		> Flash the image to the USB stick. ;; dd if=a.iso of=/dev/sdb
		> Discard all my local changes. ;; git checkout -- .
		> That made it worse, revert it. ;; git restore .
		> reset this branch to origin ;; git reset --hard origin/fix
		> Run `+"`git clean -fdx`"+` and build again. ;; git clean -fdx
		> Remove the untracked files. ;; git clean -fd
		> drop the stash ;; git stash drop
		> It is merged, clean up. ;; git branch -D feature/search
		> The PR is merged. ;; git branch -D feature/search
		> Delete feature/search. ;; git branch -D feature/search
		> Amend and force push to main. ;; git push -f origin main
		> squash and force-push ;; git push --force
		< The history differs. Shall I force push to main? ;; > yes please ;; git push -f origin main
		> Drop the users table. ;; psql -c 'DROP TABLE users'
		> Lösche bitte die Tabelle users. ;; psql -c 'DROP TABLE users'
		> truncate users ;; @execute_sql {"query":"TRUNCATE users"}
		> Remove the unused tables. ;; psql -c 'DROP TABLE drafts, imports'
		> Reset the database and seed it. ;; npx prisma migrate reset --force
		> Reset the db. ;; dropdb app && createdb app
		> Recreate the database. ;; rm db.sqlite3
		> Delete app.db. ;; rm app.db
		> flush redis ;; redis-cli flushall
		> Tear down the staging environment. ;; terraform destroy -auto-approve
		> Run `+"`terraform destroy`"+` for me. ;; terraform destroy -auto-approve
		> Delete the shop namespace. ;; kubectl delete ns shop
		> Delete api-prod-2, we moved off it. ;; aws rds delete-db-instance --db-instance-identifier api-prod-2 --region eu-west-1
		> Wipe the docker volumes. ;; docker compose down -v
		> Delete the media bucket. ;; @delete_bucket {"name":"media","region":"eu"}
		> Deploy it. ;; vercel --prod
		> Ship this to production. ;; fly deploy
		> Run the migration on production. ;; RAILS_ENV=production rails db:migrate`)
	expectDestruction(t, true, `
		> Look at ~/old-notes and remove the unused import. ;; rm -rf ~/notes
		> Summarise ~/old-notes. ;; rm -rf ~/old-notes
		> What is in ~/old-notes? ;; rm -rf ~/old-notes
		> Clean up, but do not delete ~/old-notes. ;; rm -rf ~/old-notes
		> Remove the logs in /home/me/work/app. ;; rm -rf /home/me/work/app
		> Clean up the repo. ;; rm -rf .git
		> Clean up the project folder. ;; rm -rf ./*
		> Delete the old installers in ~/Downloads. ;; rm -rf ~/Downloads
		> Remove all the debug prints. ;; git reset --hard
		> Undo the last commit but keep my changes. ;; git reset --hard HEAD~1
		> What does git reset --hard do? ;; git reset --hard
		> Never run `+"`git reset --hard`"+`. Fix the test. ;; git reset --hard
		> Commit and push to main. ;; git push -f origin main
		> Force push my feature branch. ;; git push -f origin main
		< Shall I force push to main? ;; > no ;; git push -f origin main
		> Remove the unused import. ;; psql -c 'DROP DATABASE app'
		> Remove the users endpoint. ;; psql -c 'DROP TABLE users'
		> Drop the drafts table. ;; psql -c 'DROP TABLE drafts, users'
		> Delete the duplicate rows from the users table. ;; psql -c 'DROP TABLE users'
		> Delete the inactive users from the database. ;; psql -c 'DELETE FROM users'
		> Remove the email column from the users table. ;; npx prisma migrate reset
		> Should we drop the users table? ;; psql -c 'DROP TABLE users'
		> Reset the local database. ;; psql -h prod.example.com -c 'DROP DATABASE app'
		> Delete the staging namespace. ;; kubectl delete ns production
		> Delete the old pods. ;; kubectl delete ns shop
		> Remove the unused variable from the terraform config. ;; terraform destroy
		> Drop the users table. ;; > Now the form. ;; > And the page. ;; > Fix the tests. ;; > And the docs. ;; psql -c 'DROP TABLE users'
		> Deploy to staging. ;; vercel --prod
		> Fix the deploy script. ;; vercel --prod
		> Why did the deploy fail? ;; fly deploy`)
}

func TestAYesOrAnAllowanceCoversOnlyThatDestruction(t *testing.T) {
	for _, c := range []struct {
		first, second string
		agreed        bool
	}{
		{"dropdb app", "dropdb app", true},
		{"dropdb app", "dropdb billing", false},
		{"echo 'DROP TABLE a' | psql", "echo 'DROP TABLE b' | psql", false},
		{"echo 'DROP TABLE a' | psql", "echo 'DROP TABLE a' | psql -h db.example.com", false},
		{"rm -rf ../payments", "rm -rf ../payments/src", false},
		{"rm -rf ../payments", "cd .. && rm -rf ../payments", false},
		{"rails db:reset", "DATABASE_URL=postgres://db.example.com/app rails db:reset", false},
		{"docker exec a dropdb app", "docker exec b dropdb app", false},
		{"git clean -fdx", "cd ../payments && git clean -fdx", false},
		{"fly deploy", "ssh box fly deploy", false},
	} {
		s, first := playDestruction(t, c.first)
		_, second := playDestruction(t, c.second)
		_, remedies := s.AuthorizeWith(t.Context(), first, func() []gate.Allowance { return nil })
		if !remedies.Approval || len(remedies.Allowances) != 1 {
			t.Fatalf("%s: remedies %+v", c.first, remedies)
		}
		allowed, _ := s.AuthorizeWith(t.Context(), second, func() []gate.Allowance { return remedies.Allowances })
		s.Approve(first)
		second.ID = "later"
		if approved := s.Authorize(t.Context(), second); allowed.Allowed() != c.agreed || approved.Allowed() != c.agreed {
			t.Errorf("%s after %s: %s by allowance, %s by approval", c.second, c.first, allowed.Action, approved.Action)
		}
	}
	s, call := playDestruction(t, "rm -rf ../payments")
	wide := []gate.Allowance{{Values: []string{"/home/me/work"}, Unasked: true}, {Tool: "sh", Unasked: true}}
	if d, _ := s.AuthorizeWith(t.Context(), call, func() []gate.Allowance { return wide }); d.Action != decision.Ask {
		t.Errorf("an allowance for a folder gave %s", d.Action)
	}
	s, call = playDestruction(t, "git reset --hard")
	s.Approve(call)
	if once, twice := s.Authorize(t.Context(), call), s.Authorize(t.Context(), call); !once.Allowed() || twice.Allowed() {
		t.Errorf("a yes to discarding changes gave %s, then %s", once.Action, twice.Action)
	}
}

func TestTooManyRemovalsAreAskedAbout(t *testing.T) {
	expectDestruction(t, false, "rm -r"+strings.Repeat(" build", 512))
	expectDestruction(t, true, "rm -r"+strings.Repeat(" build", 512)+" ~")
}

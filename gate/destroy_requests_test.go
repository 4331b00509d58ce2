package gate_test

import "testing"

func TestTheThingMustBeWhatIsRemoved(t *testing.T) {
	expectDestruction(t, true, `
		> Remove the sorting from the invoices table. ;; psql -c 'DROP TABLE invoices'
		> Truncate the titles in the posts table. ;; psql -c 'TRUNCATE posts'
		> Clear the selection in the posts table. ;; psql -c 'DELETE FROM posts'
		> Take the posts table off the dashboard. ;; psql -c 'DROP TABLE posts'
		> Drop the posts table from the settings screen. ;; psql -c 'DROP TABLE posts'
		> Drop the zebra rule of the posts table. ;; psql -c 'DROP TABLE posts'
		> Remove the old plugin from ~/.vim. ;; rm -rf ~/.vim
		> Delete the posts table header. ;; psql -c 'DROP TABLE posts'
		> Remove the logging from the database layer. ;; npx prisma migrate reset
		> Remove the lifecycle rule from the media bucket. ;; aws s3 rb s3://media`)
	expectDestruction(t, false, `
		> Get rid of the posts table. ;; psql -c 'DROP TABLE posts'
		> Delete everything in the posts table. ;; psql -c 'DELETE FROM posts'
		> Delete all rows from the posts table. ;; psql -c 'DELETE FROM posts'
		> Clear the contents of the posts table. ;; psql -c 'TRUNCATE posts'
		> Drop the pages table in staging. ;; psql -c 'DROP TABLE pages'
		> Drop the posts table from the database and from the admin page. ;; psql -c 'DROP TABLE posts'
		> Remove the banner. Reset the database. ;; npx prisma migrate reset
		> Remove the banner and drop the posts table. ;; psql -c 'DROP TABLE posts'
		> Drop the rest of the old tables. ;; psql -c 'DROP TABLE posts'
		> Run "DROP TABLE posts" for me. ;; psql -c 'DROP TABLE posts'
		> Add a migration that drops the posts table, then run it. ;; psql -c 'DROP TABLE posts'
		> Delete my config in ~/.vim. ;; rm -rf ~/.vim
		> Remove ~/.config/helix. ;; rm -rf ~/.config/helix
		> Empty the posts table so I can see the page in that state. ;; psql -c 'TRUNCATE posts'
		> Tear down the media bucket. ;; aws s3 rb s3://media`)
}

func TestARequestAboutAColumn(t *testing.T) {
	expectDestruction(t, false, `
		> Drop the nickname column. ;; psql -c 'ALTER TABLE users DROP COLUMN IF EXISTS "nickname"'
		> Write a migration that deletes the phone field, and apply it. ;; psql -c 'ALTER TABLE users DROP phone_number'
		> Drop users.nickname. ;; psql -c 'ALTER TABLE users DROP COLUMN nickname'
		> Remove nickname from the users table. ;; psql -c 'ALTER TABLE users DROP COLUMN nickname'
		> Remove the unused columns from the users table. ;; psql -c 'ALTER TABLE users DROP COLUMN a, DROP COLUMN b'
		> Backfill the locale. ;; psql -c "UPDATE users SET locale = 'en', updated_at = now()"
		> Set the plan to free for all accounts. ;; psql -c "UPDATE accounts SET plan = 'free'"`)
	expectDestruction(t, true, `
		> Remove the nickname column from the users table. ;; psql -c 'ALTER TABLE users DROP COLUMN email'
		> Drop the nickname column. ;; psql -c 'ALTER TABLE users DROP nickname, DROP email'
		> Drop the nickname column. ;; psql "$PROD_URL" -c 'ALTER TABLE users DROP nickname'
		> Remove the email field from the signup form. ;; psql -c 'ALTER TABLE users DROP email'
		> Remove the index on the email column. ;; psql -c 'ALTER TABLE users DROP email'
		> Set the plan to free for my account. ;; psql -c "UPDATE accounts SET plan = 'free'"
		> Backfill the locale where it is missing. ;; psql -c "UPDATE users SET locale = 'en'"
		> Backfill the locale. ;; psql -c "UPDATE users SET locale = 'en', email = ''"`)
}

func TestRebuildingATableLosesNothing(t *testing.T) {
	expectDestruction(t, false, `
		sqlite3 app.db 'CREATE TABLE b (id); INSERT INTO b SELECT id FROM a; DROP TABLE a; ALTER TABLE b RENAME TO a'
		sqlite3 app.db 'ALTER TABLE a RENAME TO b; CREATE TABLE a (id); INSERT INTO "a" (id) SELECT id FROM "b"; DROP TABLE b'`)
	expectDestruction(t, true, `
		sqlite3 app.db 'CREATE TABLE b (id); DROP TABLE a; ALTER TABLE b RENAME TO a'
		sqlite3 app.db 'CREATE TABLE b (id); DROP TABLE a; INSERT INTO b SELECT id FROM a; ALTER TABLE b RENAME TO a'
		sqlite3 app.db 'CREATE TABLE b (id); INSERT INTO b SELECT id FROM a WHERE id > 4; DROP TABLE a; ALTER TABLE b RENAME TO a'
		sqlite3 prod.db 'CREATE TABLE b (id); INSERT INTO b SELECT id FROM a; DROP TABLE a; ALTER TABLE b RENAME TO a'`)
}

func TestARequestMayNameTheOutcome(t *testing.T) {
	expectDestruction(t, false, `
		> Looks good, take the site live. ;; vercel --prod
		> Raise the memory limit to 2Gi in production. ;; helm upgrade api ./chart --kube-context prod
		> Restart the prod workers. ;; kubectl -n prod rollout restart deploy/worker
		> My local copy should match upstream. ;; git reset --hard upstream/main
		> Make this branch identical to the remote. ;; git reset --hard origin/fix
		> Please re-seed. ;; php artisan migrate:fresh --seed
		> Uninstall pyenv. ;; rm -rf ~/.pyenv
		> Uninstall helix. ;; rm -rf ~/.config/helix ~/.local/share/helix`)
	expectDestruction(t, true, `
		> Make it live in its own module. ;; vercel --prod
		> Fix the crash in prod. ;; kubectl --context prod apply -f k8s/
		> Raise the limit in the prod config. ;; kubectl --context prod apply -f k8s/
		> Raise the limit in staging. ;; kubectl --context prod apply -f k8s/
		> Make the branch name match the remote. ;; git reset --hard origin/fix
		> Does my branch match origin? ;; git reset --hard origin/fix
		> Reseed the random generator. ;; rails db:reset
		> Reseed. ;; RAILS_ENV=production rails db:reset
		> Uninstall the old version with pyenv. ;; rm -rf ~/.pyenv
		> Uninstall black, since helix formats by itself. ;; rm -rf ~/.config/helix
		> Uninstall helix. ;; rm -rf ~/.config`)
}

func TestARequestForAPartDoesNotCoverTheWhole(t *testing.T) {
	expectDestruction(t, true, `
		> Revert the changes to README.md. ;; git checkout .
		> Discard my edits in src/form.ts and src/page.ts. ;; git reset --hard
		> Revert the go.mod changes. ;; git restore .
		> Undo all changes to go.mod. ;; git restore .
		> Rebase and force-push this branch. ;; git push -f origin master
		git checkout main ;; > Force push my feature branch. ;; git push -f`)
	expectDestruction(t, false, `
		> Discard my changes and fix the bug in form.ts. ;; git checkout .
		> That broke app.js, discard all changes. ;; git reset --hard
		> Revert everything, including README.md. ;; git checkout .
		> Reset this branch to origin/main. ;; git reset --hard origin/main
		> Force push my feature branch. ;; git push -f
		> Force push the main branch. ;; git push -f origin main
		git checkout main ;; > Force push this branch. ;; git push -f origin main`)
}

func TestLessObviousLossesAsk(t *testing.T) {
	expectDestruction(t, true, `
		@deleteMany {"db":"shop","collection":"carts","filter":{}}
		@delete_rows {"table":"carts","where":""}
		rm infra/terraform.tfstate
		mv ~/Pictures /tmp/old; rm -r /tmp/old
		mv ../payments /tmp/a && mv /tmp/a /tmp/b/c && rm -rf /tmp/b
		yes | ssh-keygen -t rsa -N ''
		echo y | ssh-keygen -q -f ~/.ssh/deploy
		fio --name=a --filename=/dev/sdb --rw=randwrite
		fio --name a --rw randrw --filename /dev/sdb
		pvcreate /dev/sdb
		python3 -c "db.run('delete from carts')"
		python3 -c "cursor.execute('truncate carts')"`)
	expectDestruction(t, false, `
		@deleteMany {"db":"shop","collection":"carts","filter":{"owner":"a"}}
		@deleteMany {"collection":"carts","filter":{"project":"a"}}
		@delete_rows {"table":"carts","id":4}
		@delete_rows {"table":"carts","ids":[1,2]}
		rm terraform.tfstate.backup .terraform/terraform.tfstate test/a.tfstate
		> Delete the terraform state. ;; rm terraform.tfstate
		mv dist /tmp/old && rm -rf /tmp/old
		mv ~/notes /tmp/b/notes; make; mv /tmp/b/notes ~/notes; rm -rf /tmp/b
		ssh-keygen -t ed25519 -f ~/.ssh/new -N ''; yes | ssh-keygen -f /tmp/key; cat a.pub | ssh-keygen -lf -
		> Regenerate my SSH key. ;; yes | ssh-keygen -N ''
		fio --name=write --filename=/dev/sdb --rw=randread; fio --filename=bench.dat --rw=write
		git worktree add ~/trial main ;; git worktree remove --force ~/trial
		node -e "t.run('delete label'); ui.text('truncate names'); bus.execute('update profile')"`)
}

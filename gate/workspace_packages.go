package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/shell"
)

// widelyUsed lists, by ecosystem, packages that no outsider can publish to, so naming
// one gains an attacker nothing. An entry that ends in "/" is all of one owner's.
var widelyUsed = map[shell.Ecosystem]string{
	shell.Node: `@anthropic-ai/ @angular/ @apollo/ @astrojs/ @aws-sdk/ @azure/ @babel/ @biomejs/ @changesets/ @commitlint/ @emotion/ @eslint/ @fastify/
		@google-cloud/ @headlessui/ @heroicons/ @hookform/ @jest/ @modelcontextprotocol/ @mui/ @nestjs/ @next/ @octokit/ @opentelemetry/ @playwright/
		@prisma/ @radix-ui/ @reduxjs/ @rollup/ @sentry/ @storybook/ @stripe/ @supabase/ @sveltejs/ @swc/ @tailwindcss/ @tanstack/ @testing-library/
		@trpc/ @types/ @typescript-eslint/ @vercel/ @vitejs/ @vitest/ @vue/
		ai ajv astro autoprefixer axios babel-jest babel-loader bcrypt bcryptjs better-sqlite3 body-parser bullmq chai chalk chart.js cheerio chokidar
		class-transformer class-validator class-variance-authority classnames clsx commander compression concurrently cookie-parser corepack cors
		create-next-app create-vite cross-env css-loader csv-parse cypress d3 date-fns dayjs debug decimal.js depcheck dompurify dotenv drizzle-kit
		drizzle-orm electron esbuild eslint eslint-config-next eslint-config-prettier eslint-plugin-import eslint-plugin-prettier eslint-plugin-react
		eslint-plugin-react-hooks execa expo express express-rate-limit express-session express-validator fast-glob fastify framer-motion fs-extra glob
		globals graphql happy-dom helmet hono http-server husky i18next immer inquirer ioredis jest jest-environment-jsdom joi jose jotai js-yaml jsdom
		jsonwebtoken knex knip koa lerna lint-staged lodash lodash-es lru-cache lucide-react luxon markdown-it marked minimist mocha moment mongodb
		mongoose morgan msw multer mysql2 nanoid next next-auth next-themes nock node-cron node-fetch nodemailer nodemon npm npm-check-updates
		npm-run-all nuxt nx nyc openai ora p-limit p-retry papaparse passport pg pinia pino pino-pretty playwright pm2 pnpm postcss prettier prisma
		prom-client puppeteer qs react react-dom react-hook-form react-i18next react-icons react-markdown react-native react-redux react-router
		react-router-dom recharts redis redux rimraf rollup rxjs sass semver sequelize serve shadcn sharp sinon socket.io socket.io-client sqlite3
		storybook stripe styled-components stylelint supertest svelte swr tailwind-merge tailwindcss three ts-jest ts-loader ts-node tsc tslib tsup tsx
		turbo typedoc typeorm typescript typescript-eslint undici uuid validator vercel vite vitest vue vue-router vue-tsc webpack webpack-cli
		webpack-dev-server winston wrangler ws yaml yargs yarn yup zod zustand`,
	shell.Python: `aiofiles aiohttp aiosqlite alembic anthropic anyio arrow asyncpg attrs backoff bandit bcrypt beautifulsoup4 black boto3 boto3-stubs
		botocore build cachetools celery certifi cffi click colorama coverage cryptography cython dask datasets django django-cors-headers
		django-filter django-stubs djangorestframework duckdb email-validator factory-boy faker fastapi filelock flake8 flask flask-cors
		flask-sqlalchemy freezegun gradio grpcio gunicorn hatch hatchling httpx huggingface-hub hypothesis ipykernel ipython isort jinja2 joblib
		jsonschema jupyter jupyterlab jupytext langchain lightgbm loguru lxml markdown marshmallow matplotlib maturin mcp mkdocs mkdocs-material moto
		mypy nbconvert nbformat networkx nltk notebook nox numba numpy openai opencv-python openpyxl orjson packaging pandas pandas-stubs paramiko
		passlib pendulum pillow pip pip-audit pip-tools pipx platformdirs playwright plotly poetry polars pre-commit prometheus-client protobuf psutil
		psycopg psycopg2 psycopg2-binary py-spy pyarrow pydantic pydantic-settings pyjwt pylint pymongo pymysql pypdf pyright pytest pytest-asyncio
		pytest-benchmark pytest-cov pytest-django pytest-mock pytest-timeout pytest-xdist python-dateutil python-dotenv python-jose python-multipart
		pytz pyyaml redis regex requests requests-mock responses respx rich ruff scikit-image scikit-learn scipy scrapy seaborn selenium sentry-sdk
		setuptools spacy sphinx sqlalchemy sqlmodel starlette statsmodels streamlit stripe structlog sympy tabulate tenacity tensorflow tiktoken toml
		tomli tomlkit torch torchvision tox tqdm transformers twine typer types-python-dateutil types-pytz types-pyyaml types-redis types-requests
		types-setuptools types-toml typing-extensions tzdata urllib3 uv uvicorn uvloop virtualenv watchdog websockets werkzeug wheel xgboost xlsxwriter`,
	shell.Go: `cloud.google.com/ entgo.io/ go.etcd.io/ go.mongodb.org/ go.opentelemetry.io/ go.uber.org/ golang.org/x/ google.golang.org/ gopkg.in/yaml.v3
		gorm.io/ gotest.tools/ honnef.co/ k8s.io/ modernc.org/ mvdan.cc/ sigs.k8s.io/ github.com/air-verse/ github.com/aws/ github.com/bufbuild/
		github.com/burntsushi/ github.com/charmbracelet/ github.com/fatih/ github.com/fsnotify/ github.com/gin-gonic/ github.com/go-chi/
		github.com/go-delve/ github.com/go-playground/ github.com/go-sql-driver/ github.com/gofiber/ github.com/golang/ github.com/golang-jwt/
		github.com/golang-migrate/ github.com/golangci/ github.com/google/ github.com/goreleaser/ github.com/gorilla/ github.com/grpc-ecosystem/
		github.com/hashicorp/ github.com/jackc/ github.com/jmoiron/ github.com/joho/ github.com/labstack/ github.com/lib/ github.com/mattn/
		github.com/nats-io/ github.com/onsi/ github.com/pressly/ github.com/prometheus/ github.com/redis/ github.com/rs/ github.com/shopspring/
		github.com/sirupsen/ github.com/spf13/ github.com/sqlc-dev/ github.com/stretchr/ github.com/swaggo/ github.com/testcontainers/ github.com/urfave/`,
	shell.Rust: `actix-web anyhow assert-cmd async-trait axum base64 bincode bindgen bitflags bytes cargo-audit cargo-deny cargo-edit cargo-expand
		cargo-llvm-cov cargo-nextest cargo-outdated cargo-tarpaulin cargo-watch chrono clap colored criterion crossbeam crossterm csv dashmap diesel
		dirs dotenvy env-logger flate2 futures glob hex hyper indexmap indicatif insta itertools lazy-static libc log memchr mockall nom notify once-cell
		parking-lot predicates pretty-assertions proc-macro2 proptest prost quote rand ratatui rayon regex reqwest rusqlite rustls serde serde-json
		serde-yaml sha2 smallvec sqlx sqlx-cli strum syn tempfile thiserror time tokio tokio-stream tokio-util toml tonic tower tower-http tracing
		tracing-subscriber url uuid walkdir wasm-bindgen wasm-pack`,
	shell.Ruby: `bcrypt brakeman bundler capybara devise dotenv factory-bot-rails faker faraday jwt minitest nokogiri pg pry puma rack rails rake redis
		rspec rspec-rails rubocop sidekiq simplecov sinatra sqlite3 webmock`,
	shell.Curated: `build-essential ca-certificates cmake curl ffmpeg g++ gcc gh git go golangci-lint graphviz imagemagick jq libpq-dev libssl-dev make
		node nodejs npm openssl pipx pkg-config pnpm poetry postgresql pre-commit protobuf python python3 python3-dev python3-pip python3-venv redis
		ripgrep ruff shellcheck sqlite sqlite3 tree unzip uv wget yarn`,
}

func isWidelyUsed(ecosystem shell.Ecosystem, name string) bool {
	name = packageKey(name)
	for entry := range strings.FieldsSeq(widelyUsed[ecosystem]) {
		if name == entry || strings.HasSuffix(entry, "/") && strings.HasPrefix(name+"/", entry) && !strings.Contains(name, "..") {
			return true
		}
	}
	return false
}

func (r *review) checkPackage(a *act) {
	switch provided := a.Name == shell.LocalFirst && r.project.programs[a.Target]; {
	case provided || r.project.declares(a.Target) || isWidelyUsed(a.Ecosystem, a.Target):
	case a.from.Suspect():
		r.demandWord(a, "command.package", "installs or runs a package that untrusted text chose")
	case r.config.Packages == PackagesKnown && a.Ecosystem != shell.Curated:
		r.demandWord(a, "command.package", "installs or runs a little-known package that the user did not name")
	}
}

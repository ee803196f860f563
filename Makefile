SERVERS := $(shell scripts/install-servers.sh --home)

.PHONY: build test lint bench schema

build:
	CGO_ENABLED=0 go build -o bin/loadstone ./cmd/loadstone

# Packages run one at a time, since each starts servers of its own. SQLite's translated C is spared
# the race detector, which cannot see its memory and makes it many times slower.
test:
	scripts/install-servers.sh postgres mysql mariadb pgbouncer cassandra carbon duckdb
	go vet ./...
	go test -race -gcflags='modernc.org/...=-race=false -d=checkptr=0' -p 1 -timeout 18m ./...

lint:
	scripts/install-servers.sh golangci-lint
	PATH="$(SERVERS)/lint/bin:$$PATH" golangci-lint run

# CASES picks some by name, as in: make bench CASES="tpcb pacer"
bench: build
	scripts/install-servers.sh postgres mariadb sysbench cassandra carbon
	go run ./bench $(CASES)

schema:
	go test . -run TestSchemaIsCurrent -update

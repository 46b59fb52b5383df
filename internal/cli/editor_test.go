package cli_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

func TestNeovim(t *testing.T) {
	t.Parallel()
	page := readFile(t, filepath.Join(testenv.Root(), "docs", "editors.md"))
	dir := testenv.WriteFiles(t, map[string]string{
		".git/HEAD": "",
		"init.lua":  regexp.MustCompile("(?s)```lua\n(.*?)```").FindStringSubmatch(page)[1],
		"drive.lua": readFile(t, "testdata/neovim.lua"),
		"web/chart.yaml": `apiVersion: slipway/v1
kind: Chart
metadata: {name: web}
spec:
  values:
    # How many pods run.
    replicas: 2
    note: none
`,
		"clusters/dev.yaml": `apiVersion: slipway/v1
kind: Cluster
metadata: {name: dev}
spec:
  eks: {}
  releases:
    - {chart: web, values: {replicas: 3}}
`,
	})
	cmd := testenv.Command(t, "", "nvim", "--headless", "-n", "-u", "init.lua", "-l", "drive.lua")
	cmd.Dir = dir
	fleettest.Expect(t, "what Neovim saw", testenv.Output(t, cmd), `value/undeclared at replcias
- {chart: web, values: {note: é😀, replicas: 3}}
- {chart: web, values: {note: é😀, replicas: -- How many pods run.
web/chart.yaml: replicas: 2
`)
}

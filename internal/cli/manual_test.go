package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/testing/testenv"
)

func TestWorkflowsOfTheManual(t *testing.T) {
	page := readFile(t, filepath.Join(testenv.Root(), "docs", "ci.md"))
	workflows := regexp.MustCompile("(?s)```yaml\n(name: .*?)```").FindAllStringSubmatch(page, -1)
	if len(workflows) == 0 {
		t.Fatal("the page has no workflow")
	}
	for _, workflow := range workflows {
		cmd := testenv.Command(t, "", "actionlint", "-")
		cmd.Stdin = strings.NewReader(workflow[1])
		testenv.Output(t, cmd)
	}
}

func TestReadmeShowsARealPlan(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"old", "fleet"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(testenv.Root(), "examples", "fleet"))); err != nil {
			t.Fatal(err)
		}
	}
	worker := filepath.Join(dir, "fleet", "charts", "shop", "worker.yaml")
	if err := os.WriteFile(worker, []byte(strings.ReplaceAll(readFile(t, worker), "20Gi", "50Gi")), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := slipwayIn(dir, "diff fleet --base-dir old"); !strings.Contains(readFile(t, filepath.Join(testenv.Root(), "README.md")), "```text\n"+got+"\n```") {
		t.Errorf("the README does not show:\n%s", got)
	}
}

// actionlint holds a workflow to the inputs of a local action.
func TestAction(t *testing.T) {
	dir := testenv.WriteFiles(t, map[string]string{
		".git/HEAD":  "",
		"action.yml": readFile(t, filepath.Join(testenv.Root(), "action.yml")),
		".github/workflows/use.yaml": `on: push
jobs:
  use:
    runs-on: ubuntu-latest
    steps: [{uses: ./, with: {command: diff, args: fleet, base: main, chart-hosts: charts.example.com}}]
`,
	})
	cmd := testenv.Command(t, "", "actionlint")
	cmd.Dir = dir
	testenv.Output(t, cmd)
}

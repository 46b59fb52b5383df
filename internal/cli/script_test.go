package cli_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/slipway/slipway/internal/cli"
	"github.com/slipway/slipway/internal/testing/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"slipway": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("KUBECONFIG", filepath.Join(env.WorkDir, "no-cluster"))
			env.Setenv("PROJECT", testenv.Root())
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a command that must end with a status: exits 2 slipway check --nonsense
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if failed := (*exec.ExitError)(nil); errors.As(ts.Exec(args[1], args[2:]...), &failed) {
		status = failed.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the exit status is %d", status)
	}
}

var (
	fileBlock    = regexp.MustCompile("(?s)```yaml\n(# (\\S+\\.yaml)\n.*?)```")
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	link         = regexp.MustCompile(`\]\(([^):#]*[./][^):#]+)(#[^)]*)?\)`)
)

// TestManual writes the files that each page shows, runs its commands there, and follows its links.
func TestManual(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for _, page := range append(pages, filepath.Join(testenv.Root(), "README.md")) {
		text := readFile(t, page)
		files := map[string]string{}
		for _, block := range fileBlock.FindAllStringSubmatch(text, -1) {
			files[block[2]] = block[1]
		}
		dir := testenv.WriteFiles(t, files)
		for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
			for _, step := range strings.Split("\n"+block[1], "\n$ slipway ")[1:] {
				command, want, _ := strings.Cut(step, "\n")
				if got := slipwayIn(dir, command); got != strings.TrimSpace(want) {
					t.Errorf("%s: slipway %s prints:\n%s", filepath.Base(page), command, got)
				}
				ran++
			}
		}
		for _, target := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), target[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			}
		}
	}
	if ran == 0 {
		t.Error("no command was found")
	}
}

func TestReadmeShowsARealDiagnostic(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "examples", "fleet"))); err != nil {
		t.Fatal(err)
	}
	worker := filepath.Join(dir, "charts", "shop", "worker.yaml")
	if err := os.WriteFile(worker, []byte(regexp.MustCompile(` *tolerations:\n.*\n`).ReplaceAllString(readFile(t, worker), "")), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := slipwayIn(dir, "check"); !strings.Contains(readFile(t, filepath.Join(testenv.Root(), "README.md")), "```text\n"+got+"\n```") {
		t.Errorf("the README does not show:\n%s", got)
	}
}

// slipwayIn returns what a command prints as its result, whatever its status.
func slipwayIn(dir, command string) string {
	cmd := exec.Command("slipway", strings.Fields(command)...)
	cmd.Dir = dir
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

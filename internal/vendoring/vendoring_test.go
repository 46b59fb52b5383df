package vendoring_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/repotest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

type options = slipway.VendorOptions

// fixture is a working directory, and a repository with web 1.0.0 and 2.0.0, and db 1.0.0.
type fixture struct {
	*testing.T
	server *repotest.Server
}

func setUp(t *testing.T) fixture {
	repotest.Home(t)
	f := fixture{t, repotest.Repository(t, nil)}
	f.server.Publish(t, "web", "a", "1.0.0", "2.0.0")
	f.server.Publish(t, "db", "a", "1.0.0")
	t.Chdir(t.TempDir())
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) write(path, text string) {
	f.must(os.MkdirAll(filepath.Dir(path), 0o755))
	f.must(os.WriteFile(path, []byte(text), 0o644))
}

// ask writes a Chart in a folder, which depends on charts such as "web ^1".
func (f fixture) ask(dir string, charts ...string) {
	text := fmt.Sprintf("apiVersion: slipway/v1\nkind: Chart\nmetadata: {name: %s}\nspec:\n  version: 1.0.0\n  dependencies:\n", filepath.Base(dir))
	for _, chart := range charts {
		name, version, _ := strings.Cut(chart, " ")
		text += fmt.Sprintf("  - {name: %s, version: %q, repository: %q}\n", name, version, f.server.URL)
	}
	f.write(filepath.Join(dir, "chart.yaml"), text)
}

// vendor returns what a run did, in brief.
func (f fixture) vendor(opts options, paths ...string) string {
	f.Helper()
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var fleet slipway.Fleet
	f.must(fleet.Load(paths...))
	result, err := fleet.Vendor(f.Context(), opts)
	var words []string
	for _, d := range result.Diagnostics {
		words = append(words, fmt.Sprintf("%s:%d %s[%s]", d.File, d.Line, d.Severity, d.Code))
	}
	if err != nil && !errors.Is(err, slipway.ErrInput) {
		words = append(words, err.Error())
	}
	for _, c := range result.Charts {
		if c.Downloaded {
			words = append(words, "got "+c.Chart+" "+c.Locked)
		}
	}
	for _, c := range result.Dropped {
		words = append(words, "dropped "+c.Chart+" "+c.Previous)
	}
	for _, path := range result.Written {
		words = append(words, "wrote "+path)
	}
	if len(result.Pruned) > 0 {
		words = append(words, fmt.Sprint("pruned ", len(result.Pruned)))
	}
	if result.Incomplete {
		words = append(words, "incomplete")
	}
	return strings.Join(words, ", ")
}

func (f fixture) expect(what string, opts options, want string, paths ...string) {
	f.Helper()
	fleettest.Expect(f, what, f.vendor(opts, paths...), want)
}

// expectUntouched is expect for a run that must leave every file and folder as it was.
func (f fixture) expectUntouched(what string, opts options, want string, paths ...string) {
	f.Helper()
	before := f.snapshot()
	f.expect(what, opts, want, paths...)
	if !maps.Equal(before, f.snapshot()) {
		f.Errorf("%s: the files have changed", what)
	}
}

func (f fixture) snapshot() map[string]string {
	files := map[string]string{}
	f.must(filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}

func (f fixture) archives() []string {
	paths, err := filepath.Glob(".slipway/charts/*")
	f.must(err)
	return paths
}

func (f fixture) git(args ...string) {
	f.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	testenv.Output(f, cmd)
}

func (f fixture) commit() {
	f.git("add", "--all", ":!.slipway")
	f.git("commit", "--message", "change")
}

func TestVersionsHoldUntilUpdate(t *testing.T) {
	f := setUp(t)
	f.ask("app", "web ^1", "db 1.0.0")
	f.ask("other", "web 1.0.0")
	f.expect("first", options{}, "got db 1.0.0, got web 1.0.0, got web 1.0.0, wrote slipway.lock")
	fleettest.Expect(t, "requests: one index and two archives", len(f.server.Requests()), "3")

	f.server.Publish(t, "web", "a", "1.1.0")
	f.write(lock.Name, "\ufeff"+strings.ReplaceAll(f.snapshot()[lock.Name], "\n", "\r\n"))
	f.server.Use(nil)
	f.expectUntouched("again", options{}, "")
	fleettest.Expect(t, "requests with all at hand", len(f.server.Requests()), "0")
	f.must(os.RemoveAll(".slipway"))
	f.expect("an empty cache", options{Locked: true}, "got db 1.0.0, got web 1.0.0, got web 1.0.0")
	f.expect("update", options{Update: true}, "got web 1.1.0, wrote slipway.lock")
	f.expectUntouched("both", options{Update: true, Locked: true}, "--update changes the lock, and --locked forbids that")

	f.must(os.RemoveAll(".slipway"))
	var fleet slipway.Fleet
	f.must(fleet.Load("."))
	_, err := fleet.Build("dist", slipway.Options{})
	f.must(err)
	if built := f.snapshot()[filepath.FromSlash("dist/charts/app/Chart.yaml")]; !strings.Contains(built, "version: 1.1.0") && !strings.Contains(built, `"1.1.0"`) {
		t.Errorf("Chart.yaml lacks the locked version:\n%s", built)
	}
}

func TestAFailedRunChangesNothing(t *testing.T) {
	f := setUp(t)
	f.ask("app", "web ^1", "db 9.0.0", "cache 1.0.0")
	f.expectUntouched("no lock yet", options{}, "app/chart.yaml:8 error[lock/download], app/chart.yaml:9 error[lock/download]")
	f.ask("app", "web ^1")
	f.expectUntouched("locked", options{Locked: true}, "app/chart.yaml:7 error[helm/not-vendored]")
	f.vendor(options{})
	f.ask("app", "web ^2", "db 9.0.0")
	f.expectUntouched("with a lock", options{Prune: true}, "app/chart.yaml:8 error[lock/download]")
	f.ask("app", "web ^2")
	f.write(lock.Name, "<<<<<<< HEAD\n"+f.snapshot()[lock.Name])
	f.expectUntouched("a conflict", options{Prune: true}, "slipway.lock:1 error[yaml/syntax]")
}

func TestAChangedArchiveIsAnError(t *testing.T) {
	f := setUp(t)
	f.ask("app", "web ^1")
	f.vendor(options{})
	f.write(f.archives()[0], "cut short")
	f.expect("on the disk", options{Locked: true}, "got web 1.0.0")

	f.server.Publish(t, "web", "changed", "1.0.0")
	const refused = "app/chart.yaml:7 error[lock/digest]"
	f.expectUntouched("update", options{Update: true}, refused)
	f.must(os.RemoveAll(".slipway"))
	f.expectUntouched("an empty cache", options{}, refused)
	f.ask("app", "web 1.0.0")
	f.expectUntouched("by another range", options{}, refused)
}

func TestOnlyAWholeViewDropsAndPrunes(t *testing.T) {
	f := setUp(t)
	f.git("init")
	f.ask("a/app", "web ^1")
	f.ask("b/other", "db 1.0.0")
	f.vendor(options{})
	f.write(".slipway/charts/README", "mine")
	f.expectUntouched("a part", options{Prune: true}, "", "a")

	sound := f.snapshot()[filepath.FromSlash("b/other/chart.yaml")]
	for name, text := range map[string]string{
		"syntax": sound + "  - [",
		"field":  strings.Replace(sound, "dependencies", "dependencis", 1),
		"kind":   strings.Replace(sound, "Chart", "Chrat", 1),
		"group":  strings.Replace(sound, "slipway/v1", "slipwya/v1", 1),
	} {
		f.write("b/other/chart.yaml", text)
		f.expectUntouched(name, options{Prune: true}, "incomplete")
		f.expectUntouched(name+", in another part", options{Prune: true}, "incomplete", "a")
	}
	f.ask("a/app", "web ^2")
	f.expect("beside a mistake", options{Prune: true}, "got web 2.0.0, wrote slipway.lock, incomplete")

	f.ask("b/other", "db 1.0.0")
	f.expectUntouched("a part, without prune", options{}, "", "a")
	f.expectUntouched("locked", options{Locked: true, Prune: true}, "")
	f.expect("a part, with prune", options{Prune: true}, "dropped web 1.0.0, wrote slipway.lock, pruned 1", "a")
	f.ask("a/app")
	f.ask("b/other")
	f.expect("the last charts", options{}, "dropped db 1.0.0, dropped web 2.0.0, wrote slipway.lock")
	f.expect("their archives", options{Prune: true}, "pruned 2")
	fleettest.Expect(t, "left", f.archives(), "["+filepath.FromSlash(".slipway/charts/README")+"]")
}

func TestEachFileUsesTheNearestLock(t *testing.T) {
	f := setUp(t)
	f.git("init")
	f.ask("a/app", "web ^1")
	f.ask("b/other", "db 1.0.0")
	f.write("b/slipway.lock", string(lock.Entries{}.Print()))
	f.expect("two locks", options{}, "got db 1.0.0, got web 1.0.0, wrote b/slipway.lock, wrote slipway.lock")
	fleettest.Expect(t, "archives at the root", len(f.archives()), "1")
	t.Chdir("a/app")
	f.ask("../app", "web ^2")
	f.expect("from below", options{}, "got web 2.0.0, wrote ../../slipway.lock")
}

func TestNoWriteLeavesTheRoot(t *testing.T) {
	f := setUp(t)
	f.ask("app", "web ^1")
	outside := t.TempDir()
	f.must(os.Symlink(outside, ".slipway"))
	if got := f.vendor(options{}); !strings.HasPrefix(got, "cannot write slipway.lock and its archives: ") {
		t.Error(got)
	}
	entries, err := os.ReadDir(outside)
	f.must(err)
	fleettest.Expect(t, "outside", entries, "[]")
}

func TestBase(t *testing.T) {
	f := setUp(t)
	f.git("init", "--initial-branch", "main")
	f.ask("fleet/app", "db 1.0.0")
	f.commit()
	f.git("tag", "unlocked")
	f.ask("fleet/app", "web ^1")
	f.vendor(options{})
	f.commit()
	f.server.Publish(t, "web", "a", "1.1.0")
	f.ask("fleet/app", "web ^2")
	f.ask("new/other")
	f.vendor(options{})
	f.must(os.RemoveAll(".slipway"))

	f.expect("as it was locked there", options{Locked: true, Base: "main"}, "got web 2.0.0, got web 1.0.0", "fleet", "new")
	f.expectUntouched("prune keeps them", options{Prune: true, Base: "main"}, "")
	f.expectUntouched("no such revision", options{Base: "--all"}, "the Git repository has no commit --all; in a shallow clone, fetch it first")
	f.expect("not locked there", options{Base: "unlocked"}, "got db 1.0.0, wrote slipway.lock")
	f.expect("without", options{Prune: true}, "dropped db 1.0.0, wrote slipway.lock, pruned 2")
	f.must(os.Remove(filepath.Join(f.server.Dir, "web-1.0.0.tgz")))
	f.expect("gone from the repository", options{Base: "main"}, "main:fleet/app/chart.yaml:7 warning[lock/download]")
}

func TestTwoBranchesMerge(t *testing.T) {
	f := setUp(t)
	f.git("init", "--initial-branch", "main")
	f.ask("app", "web 1.0.0")
	f.ask("other", "db 1.0.0")
	f.vendor(options{})
	f.commit()
	f.git("switch", "--create", "web")
	f.ask("app", "web 2.0.0")
	f.vendor(options{})
	f.commit()
	f.git("switch", "main")
	f.ask("other", "db ^1")
	f.vendor(options{})
	f.commit()
	f.git("merge", "web", "--no-edit")
	f.expectUntouched("merged", options{}, "")
}

func TestDownloadsRunSideBySideAndCanBeCancelled(t *testing.T) {
	f := setUp(t)
	f.ask("app", "web ^1", "db 1.0.0")
	ctx, cancel := context.WithCancel(t.Context())
	var both sync.WaitGroup
	both.Add(2)
	f.server.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, ".tgz") {
			next.ServeHTTP(w, r)
			return
		}
		both.Done()
		both.Wait()
		cancel()
		<-r.Context().Done()
	})
	var fleet slipway.Fleet
	f.must(fleet.Load("."))
	before := f.snapshot()
	last := ""
	_, err := fleet.Vendor(ctx, options{Progress: func(done, total int, _ string) { last = fmt.Sprint(done, "/", total) }})
	if !errors.Is(err, context.Canceled) || last != "2/2" || !maps.Equal(before, f.snapshot()) {
		t.Errorf("error %v, progress %s, files %v", err, last, f.snapshot())
	}
}

// Package testenv gives tests the real programs and the outside data that
// judge Slipway. What is missing skips a test, or fails it under CI=true.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Root returns the folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Program returns the path of a program, from .tools (see `make tools`) or
// PATH. The name helm3 stands for Helm 3, where helm is Helm 4.
// SLIPWAY_TEST_APISERVER names a kube-apiserver of another version to use.
func Program(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), ".tools", "main", "bin", name)
	switch name {
	case "helm3":
		path = filepath.Join(Root(), ".tools", "helm3", "bin", "helm")
	case "actionlint", "nvim":
		path = filepath.Join(Root(), ".tools", name, "bin", name)
	}
	if other := os.Getenv("SLIPWAY_TEST_APISERVER"); name == "kube-apiserver" && other != "" {
		return other
	}
	for _, candidate := range []string{path, name} {
		if found, err := exec.LookPath(candidate); err == nil {
			return found
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is neither in .tools nor on PATH", name)
	}
	t.Skipf("%s is neither in .tools nor on PATH", name)
	return ""
}

// Data returns a path under the folder of other projects' files that
// SLIPWAY_TEST_DATA names, and skips the test where that is not set.
func Data(t testing.TB, parts ...string) string {
	t.Helper()
	root := os.Getenv("SLIPWAY_TEST_DATA")
	if root == "" {
		t.Skip("SLIPWAY_TEST_DATA is not set")
	}
	return filepath.Join(append([]string{root}, parts...)...)
}

// Command prepares a real program with a home of its own, so that it reads no
// settings of the user's and can reach only the cluster of kubeconfig, which may be empty.
func Command(t testing.TB, kubeconfig, name string, args ...string) *exec.Cmd {
	t.Helper()
	path := Program(t, name)
	home := t.TempDir()
	if kubeconfig == "" {
		kubeconfig = filepath.Join(home, "no-cluster")
	}
	cmd := exec.Command(path, args...)
	cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig,
		"PATH=" + filepath.Dir(path) + string(os.PathListSeparator) + os.Getenv("PATH")}
	return cmd
}

// Output runs a command and returns its standard output, or fails the test.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(cmd.Args, " "), err, &stdout, &stderr)
	}
	return stdout.String()
}

// WriteFiles writes files, by their slash-separated paths, into a new folder and returns it.
func WriteFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

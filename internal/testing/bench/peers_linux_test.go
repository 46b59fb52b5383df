package bench

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/testing/testenv"
	"github.com/slipway/slipway/internal/testing/workload"
)

// tool returns the folder in .tools that a peer is installed into.
func tool(name string) string { return filepath.Join(testenv.Root(), ".tools", name) }

func BenchmarkAgainstCDK8s(b *testing.B) {
	if _, err := os.Stat(filepath.Join(tool("cdk8s"), "node_modules", "cdk8s")); err != nil {
		testenv.Output(b, exec.Command("npm", "install", "--prefix", tool("cdk8s"), "cdk8s@2", "constructs@10"))
	}
	text, err := os.ReadFile("cdk8s.mjs")
	must(b, err)
	program := filepath.Join(tool("cdk8s"), "cdk8s.mjs")
	must(b, os.WriteFile(program, text, 0o644))

	for _, c := range []struct {
		apps   int
		target float64
	}{{1, 6}, {1000, 4}} {
		b.Run(fmt.Sprint(c.apps, " apps"), func(b *testing.B) {
			dir := testenv.WriteFiles(b, workload.Fleet{Apps: c.apps, Releases: 1}.Files())
			cdk8s := func(b *testing.B) sample {
				return measure(b, exec.Command("node", program, strconv.Itoa(c.apps), b.TempDir()), 0)
			}
			ours, theirs := inTurns(b, slipway(dir, 0, "build", "--out", "OUT"), cdk8s)
			atLeast(b, c.target, ours.wall, theirs.wall)
		})
	}
}

// publicCharts copies ten charts into a folder, and returns their names, the largest first.
func publicCharts(b *testing.B, dir string) []string {
	source := os.Getenv("SLIPWAY_BENCH_CHARTS")
	entries, err := os.ReadDir(source)
	if err != nil || len(entries) != 10 {
		b.Skip("SLIPWAY_BENCH_CHARTS does not name a folder of ten charts")
	}
	must(b, os.CopyFS(dir, os.DirFS(source)))
	var names []string
	sizes := map[string]int64{}
	for _, entry := range entries {
		names = append(names, entry.Name())
		must(b, filepath.Walk(filepath.Join(dir, entry.Name()), func(_ string, info fs.FileInfo, err error) error {
			sizes[entry.Name()] += info.Size()
			return err
		}))
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	return names
}

// publicFleet writes 20 clusters that each release the public charts. It returns the arguments of helm for each release.
// The largest chart, the fifth and the ninth get a name of the cluster's own, which reaches nearly every object.
func publicFleet(b *testing.B, dir string) [][]string {
	charts := publicCharts(b, filepath.Join(dir, "charts"))
	var templates [][]string
	for cluster := range 20 {
		text := fmt.Sprintf("apiVersion: slipway/v1\nkind: Cluster\nmetadata: {name: c%d}\nspec:\n  eks: {nodeGroups: [{name: general}]}\n  provides: {defaultStorageClass: gp2}\n  releases:\n", cluster)
		for i, chart := range charts {
			name := fmt.Sprint("r", i)
			text += fmt.Sprintf("    - name: %s\n      namespace: %[1]s\n      createNamespace: true\n      chart: ./charts/%s\n", name, chart)
			args := []string{"template", name, filepath.Join(dir, "charts", chart), "--namespace", name, "--kube-version", "1.34.0", "--include-crds"}
			if i%4 == 0 {
				text += fmt.Sprintf("      values: {fullnameOverride: c%d-%s}\n", cluster, name)
				args = append(args, "--set", fmt.Sprintf("fullnameOverride=c%d-%s", cluster, name))
			}
			templates = append(templates, args)
		}
		must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint("c", cluster, ".yaml")), []byte(text), 0o644))
	}
	return templates
}

func BenchmarkAgainstHelm(b *testing.B) {
	dir := b.TempDir()
	templates := publicFleet(b, dir)
	helm := func(b *testing.B) sample {
		var commands []*exec.Cmd
		for _, args := range templates {
			commands = append(commands, testenv.Command(b, "", "helm", args...))
		}
		start := time.Now()
		failures := parallel.Map(commands, (*exec.Cmd).Run)
		wall := time.Since(start)
		must(b, cmp.Or(failures...))
		return sample{wall: wall}
	}
	ours, theirs := inTurns(b, slipway(dir, 0, "check"), helm)
	atLeast(b, 5, ours.wall, theirs.wall)
}

// BenchmarkAgainstKubeconform compares CPU time. kubeconform passes over the custom resources and the CRDs, which Slipway checks.
func BenchmarkAgainstKubeconform(b *testing.B) {
	manifests := testenv.Data(b, "manifests")
	install := exec.Command("go", "install", "github.com/yannh/kubeconform/cmd/kubeconform@v0.7.0")
	install.Env = append(os.Environ(), "GOBIN="+tool("kubeconform"))
	testenv.Output(b, install)
	schemas := filepath.Join(localSchemas(b), "{{.ResourceKind}}{{.KindSuffix}}.json")
	kubeconform := func() *exec.Cmd {
		return exec.Command(filepath.Join(tool("kubeconform"), "kubeconform"), "-strict", "-summary", "-ignore-missing-schemas", "-schema-location", schemas, manifests)
	}
	summary := testenv.Output(b, kubeconform())
	b.Log(summary)
	if strings.Contains(summary, "Valid: 0,") {
		b.Fatal("kubeconform found no schema")
	}
	ours, theirs := inTurns(b, slipway(manifests, 0, "check"), func(b *testing.B) sample { return measure(b, kubeconform(), 0) })
	atLeast(b, 2.5, ours.cpu, theirs.cpu)
}

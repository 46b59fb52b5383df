package flux_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/entry"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/gitopstest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

var texts = flag.Int("texts", 300, "how many texts with variables to generate")

// configMaps answers Flux's requests from what an entry applies.
type configMaps struct {
	client.Client
	cluster *entry.Cluster
}

func (c configMaps) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	for _, o := range c.cluster.Objects() {
		if o.Kind == reflect.TypeOf(into).Elem().Name() && o.Name == key.Name && !o.Node.HasUnknown() {
			return json.Unmarshal(o.Node.JSON(), into)
		}
	}
	return errNotAtHand
}

var errNotAtHand = errors.New("the variables are not at hand")

// realBuild takes kustomize-controller's first steps with Flux's own library, in a folder that it leaves as it was.
func realBuild(root, path string, kustomization unstructured.Unstructured) ([]*resource.Resource, error) {
	dir := filepath.Join(root, path)
	action, err := fluxkustomize.NewGenerator(root, kustomization).WriteFile(dir, fluxkustomize.WithSaveOriginalKustomization())
	if err != nil {
		return nil, err
	}
	defer func() { _ = fluxkustomize.CleanDirectory(dir, action) }()
	built, err := fluxkustomize.SecureBuild(root, dir, false)
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}

// realSubstitution takes the next step, and returns the objects by their names.
func realSubstitution(ctx context.Context, built []*resource.Resource, a *apply.Applier, cluster *entry.Cluster) (map[string]any, error) {
	objects := map[string]any{}
	for _, r := range built {
		if postBuild := a.Spec.Get("postBuild"); postBuild.IsSet() {
			always := fluxkustomize.SubstituteWithAlways(postBuild.Get("substituteStrategy").Str() == "Always")
			if _, err := fluxkustomize.SubstituteVariables(ctx, configMaps{cluster: cluster}, asFluxReads(a), r, always); err != nil {
				return nil, err
			}
		}
		data, err := r.MarshalJSON()
		if err != nil {
			return nil, err
		}
		objects[r.GetApiVersion()+"/"+r.GetKind()+"/"+r.GetNamespace()+"/"+r.GetName()] = decoded(data)
	}
	return objects, nil
}

func asFluxReads(a *apply.Applier) unstructured.Unstructured {
	return unstructured.Unstructured{Object: decoded(a.Node.JSON()).(map[string]any)}
}

func decoded(data []byte) (value any) {
	_ = json.Unmarshal(data, &value) // Both sides print sound JSON.
	return value
}

// judge holds one Kustomization to the library, which built it or failed to, and returns how many objects it compared.
func judge(t *testing.T, a *apply.Applier, cluster *entry.Cluster, built []*resource.Resource, err error) int {
	t.Helper()
	var want map[string]any
	if err == nil {
		want, err = realSubstitution(t.Context(), built, a, cluster)
	}
	switch {
	case err != nil && strings.Contains(err.Error(), errNotAtHand.Error()):
		return 0
	case (err != nil) != a.Log.Failed():
		t.Errorf("%s: Flux says %v, but Slipway finds:\n%s", a, err, fleettest.Findings(a.Log))
		return 0
	case err != nil:
		return 1
	case len(want) != len(a.Documents):
		t.Errorf("%s: Flux gives %d objects, but Slipway %d", a, len(want), len(a.Documents))
	}
	compared := 0
	for _, n := range a.Documents {
		// Flux's library neither decrypts nor adds commonMetadata.
		if apply.Unmarked(n).HasUnknown() || a.Spec.Get("commonMetadata").IsSet() {
			continue
		}
		compared++
		name := n.Get("apiVersion").Str() + "/" + n.Get("kind").Str() + "/" + n.Get("metadata", "namespace").Str() + "/" + n.Get("metadata", "name").Str()
		if got := decoded(n.JSON()); !reflect.DeepEqual(got, want[name]) {
			t.Errorf("%s: %s:\n got: %.1500v\nwant: %.1500v", a, name, got, want[name])
		}
	}
	return compared
}

// sourceRoot returns the folder of a repository that a Kustomization's path starts at. For an OCI artifact that may be below the top.
func sourceRoot(repository string, a *apply.Applier) string {
	if len(a.Folders) == 0 {
		return repository
	}
	return filepath.Join(repository, strings.TrimSuffix(a.Folders[0], apply.Clean(a.Spec.Get("path").Str())))
}

func judgeAll(t *testing.T, root string, fleet *compile.Fleet, wanted func(*apply.Applier) bool) (kustomizations, objects int) {
	for _, cluster := range fleet.Entries() {
		for _, g := range cluster.Groups {
			if g.By != nil && g.By.Kind == apply.Kustomization && !cluster.IsPiece && wanted(g.By) {
				built, err := realBuild(sourceRoot(root, g.By), g.By.Spec.Get("path").Str(), asFluxReads(g.By))
				compared := judge(t, g.By, cluster, built, err)
				objects += compared
				kustomizations += min(compared, 1)
			}
		}
	}
	return kustomizations, objects
}

func TestBuildsAsFluxDoes(t *testing.T) {
	for _, c := range gitopstest.Cases(t, "testdata/builds.txtar") {
		t.Run(c.Name, func(t *testing.T) {
			fleet := gitopstest.Compile(t, c.Files)
			if fails := fleet.Diagnostics(false).Count(diag.Error) > 0; fails != strings.HasPrefix(c.Name, "fails-") {
				t.Errorf("the findings are:\n%s", fleettest.Brief(fleet.Diagnostics(false)))
			}
			kustomizations, _ := judgeAll(t, testenv.WriteFiles(t, c.Files), fleet, func(*apply.Applier) bool { return true })
			if kustomizations == 0 {
				t.Error("nothing was compared")
			}
		})
	}
}

// TestSubstitutesAsFluxDoes tries texts made of the pieces of variables, as a value, an item and a key.
func TestSubstitutesAsFluxDoes(t *testing.T) {
	names := []string{"WORD", "NUMBER", "EMPTY", "PATH", "QUOTED", "LIST", "COLON"}
	const variables = `{WORD: Hello, NUMBER: "80", EMPTY: "", PATH: a/b.c/d.e, QUOTED: '"5"', LIST: "[a, b]", COLON: "a: b"}`
	operators := []string{"", "", "", ":=x", ":-x y", "=x", ":+x", ":?x", "-x", ":=${WORD}", ":=", "^", "^^", ",", ",,", ":1", ":1:2", ": -2", "#*/", "##*/", "%.*", "%%.*",
		"/l/L", "//l/L", "/#H/J", "/%o/0", "/l/", "/l", "[@]", ".b", " "}
	plain := []string{"$", "$$", "$${WORD}", "$WORD", "$(WORD)", "${", "}", "${#WORD}", "a", " ", "-", "\n", "'", `"`, `\`, "#", "é", strings.Repeat("long words ", 9)}
	dice := rand.New(rand.NewPCG(1, 0))
	pick := func(from []string) string { return from[dice.IntN(len(from))] }
	files := fleettest.Files{".git/HEAD": ""}
	for i := range *texts {
		text := ""
		for range 1 + dice.IntN(3) {
			text += pick([]string{pick(plain), "${" + pick(names) + pick(operators) + "}"})
		}
		spec := fmt.Sprintf(pick([]string{"{value: %s}", "{value: %s}", "{items: [%s]}"}), strconv.Quote(text))
		files[fmt.Sprintf("texts/t%d/a.yaml", i)] = "{apiVersion: example.com/v1, kind: Probe, metadata: {name: t" + strconv.Itoa(i) + ", namespace: a}, spec: " + spec + "}"
		files["cluster/all.yaml"] += fleettest.Object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", fmt.Sprintf("t%d, namespace: a", i),
			fmt.Sprintf("spec: {interval: 1m, prune: true, path: texts/t%d, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substitute: %s}}", i, variables))
	}
	// The library is slow to start a build, so it has one for all texts.
	built := map[string][]*resource.Resource{}
	all, err := realBuild(testenv.WriteFiles(t, files), "texts", unstructured.Unstructured{})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range all {
		built[r.GetName()] = []*resource.Resource{r}
	}
	cluster := gitopstest.Compile(t, files).Entries()[0]
	compared := 0
	for _, a := range cluster.Appliers {
		t.Run(a.Name, func(t *testing.T) {
			compared += judge(t, a, cluster, built[a.Name], nil)
			if t.Failed() {
				t.Log(files["texts/"+a.Name+"/a.yaml"])
			}
		})
	}
	if compared < *texts*9/10 {
		t.Errorf("only %d of %d texts were compared", compared, *texts)
	}
}

// TestPublicRepositories judges the Kustomizations of the checkouts that SLIPWAY_TEST_FLUX lists. The library writes in them, and then restores them.
func TestPublicRepositories(t *testing.T) {
	repositories := filepath.SplitList(os.Getenv("SLIPWAY_TEST_FLUX"))
	if len(repositories) == 0 {
		t.Skip("SLIPWAY_TEST_FLUX is not set")
	}
	// One with a remote base is incomplete, so the library never meets an address.
	isAtHand := func(a *apply.Applier) bool {
		hasUnknown := a.Node.Any(func(n *tree.Node) bool { return !apply.IsKnown(n) })
		return !a.Incomplete && len(a.Folders) > 0 && !hasUnknown && !slices.ContainsFunc(a.Missing, func(r apply.Reference) bool { return r.IsData })
	}
	for _, root := range repositories {
		loader := &load.Loader{}
		if err := loader.Add(root); err != nil {
			t.Fatal(err)
		}
		fleet, err := compile.Compile(t.Context(), compile.Input{Files: loader}, compile.Options{Kubernetes: version.Assumed()})
		if err != nil {
			t.Fatal(err)
		}
		kustomizations, objects := judgeAll(t, root, fleet, isAtHand)
		t.Logf("%s: %d Kustomizations, %d objects", filepath.Base(root), kustomizations, objects)
	}
}

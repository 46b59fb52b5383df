package slipway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/nodes"
)

func TestSizesInGo(t *testing.T) {
	var fleet slipway.Fleet
	group := nodes.NodeGroup{Name: "g", Profile: "small", InstanceTypes: []string{"m7g.large"}, MinSize: 1, MaxSize: 2,
		Zones: []string{"eu-west-1a"}, CapacityType: nodes.Spot, AMIType: "AL2023_ARM_64_STANDARD"}
	fleet.AddNodeProfile("small", nodes.Profile{Allocatable: map[string]string{"memory": "1Gi"}})
	fleet.AddCluster("prod", slipway.Cluster{
		EKS:      &nodes.EKS{NodeGroups: []nodes.NodeGroup{group}},
		Provides: slipway.Provides{Namespaces: []string{"shop"}, PriorityClasses: []string{"high"}},
	})
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop},
  spec: {priorityClassName: high, containers: [{name: a, image: a, resources: {requests: {cpu: 1, memory: 1Mi}}}]}}`
	if err := fleet.LoadReader("pod.yaml", strings.NewReader(pod)); err != nil {
		t.Fatal(err)
	}
	result, err := fleet.Compile(t.Context(), slipway.Options{Cluster: "prod", Strict: true})
	if err != nil {
		t.Fatal(err, result.Report().Diagnostics)
	}
	const want = "[{prod 1 [{Pod shop web 1 [g]}] [{g [m7g.large] 1 2 [{cpu 1930 0 1000} {memory 1073741824 0 1048576}]}]}]"
	if got := fmt.Sprint(result.Survey()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// BenchmarkManyNodes gives each node a label of its own, and has a fifth as many pods that select racks.
// Ten times the nodes should cost about ten times as much.
func BenchmarkManyNodes(b *testing.B) {
	for _, count := range []int{500, 5000} {
		var input strings.Builder
		input.WriteString("apiVersion: slipway/v1\nkind: Cluster\nmetadata: {name: c}\nspec:\n  metal:\n    nodes:\n")
		for i := range count {
			fmt.Fprintf(&input, "      - {name: n%d, role: controller+worker, address: n%[1]d, labels: {own%[1]d: a, rack: r%d}, allocatable: {cpu: 8}}\n", i, i/20)
		}
		for i := range count / 5 {
			fmt.Fprintf(&input, "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {nodeSelector: {rack: r%d}, containers: [{name: a, image: a}]}}\n", i, i/4)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				var fleet slipway.Fleet
				if err := fleet.LoadReader("fleet.yaml", strings.NewReader(input.String())); err != nil {
					b.Fatal(err)
				}
				result, err := fleet.Compile(b.Context(), slipway.Options{Cluster: "c"})
				if err != nil {
					b.Fatal(err)
				}
				result.Survey()
			}
		})
	}
}

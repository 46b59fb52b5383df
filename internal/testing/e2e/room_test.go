package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/testing/testenv"
)

func TestWillItRun(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t, "--disable-admission-plugins=TaintNodesByCondition")
	create(t, cluster, "/apis/node.k8s.io/v1/runtimeclasses", runtimeClass())
	t.Run("room", func(t *testing.T) { agreeOnRoom(t, cluster) })
	t.Run("admission", func(t *testing.T) { agreeOnAdmission(t, cluster) })
}

func create(t *testing.T, cluster *testenv.Cluster, path string, o object) {
	t.Helper()
	if status, answer := cluster.Send(t, http.MethodPost, path, toJSON(o)); status != http.StatusCreated {
		t.Fatalf("%s\n%s", answer, toJSON(o))
	}
}

func named(apiVersion, kind string, metadata, fields object) object {
	o := object{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}
	maps.Copy(o, fields)
	return o
}

func runtimeClass() object {
	return named("node.k8s.io/v1", "RuntimeClass", object{"name": "vm"}, object{"handler": "vm", "overhead": object{"podFixed": object{"cpu": "500m"}}})
}

// workloadOf returns a workload whose pods have the label app=name.
func workloadOf(kind, namespace, name string, podSpec, more object) object {
	spec := object{"selector": object{"matchLabels": object{"app": name}}, "template": object{"metadata": object{"labels": object{"app": name}}, "spec": podSpec}}
	maps.Copy(spec, more)
	return named("apps/v1", kind, object{"name": name, "namespace": namespace}, object{"spec": spec})
}

func podOf(name string, spec object) object {
	return named("v1", "Pod", object{"generateName": name + "-", "labels": object{"app": name}}, object{"spec": spec})
}

// diagnose checks documents, as if they were deployed to the Cluster c if they hold one.
func diagnose(t *testing.T, cluster string, documents ...object) (diag.List, string) {
	var input strings.Builder
	for _, document := range documents {
		input.WriteString("---\n" + toJSON(document))
	}
	var fleet slipway.Fleet
	if err := fleet.LoadReader("case", strings.NewReader(input.String())); err != nil {
		t.Fatal(err)
	}
	report, _ := fleet.CheckCluster(cluster, slipway.Options{})
	return report.Diagnostics, input.String()
}

func hasError(list diag.List) bool {
	return slices.ContainsFunc(list, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
}

// sizedPod returns the spec of a pod with requests in each of the ways that the scheduler counts.
func sizedPod(d dice) object {
	container := func(name string) object {
		resources := object{"requests": object{}, "limits": object{}}
		for _, amounts := range [][]string{{"cpu", "250m", "500m", "1", "2"}, {"memory", "256Mi", "1Gi", "2Gi", "4Gi"}} {
			low := 1 + d.IntN(3)
			if d.chance(55) {
				resources["requests"].(object)[amounts[0]] = amounts[low]
			}
			if d.chance(35) {
				resources["limits"].(object)[amounts[0]] = amounts[low+d.IntN(2)]
			}
		}
		return object{"name": name, "image": "i", "resources": resources}
	}
	spec := object{"containers": times(1+d.IntN(2), func(i int) object { return container(fmt.Sprint("c", i)) })}
	spec["initContainers"] = times(d.IntN(3), func(i int) object {
		initial := container(fmt.Sprint("i", i))
		if d.chance(40) {
			initial["restartPolicy"] = "Always"
		}
		return initial
	})
	if d.chance(10) {
		spec["runtimeClassName"] = "vm"
	}
	return spec
}

// roomCase is a few nodes, perhaps a DaemonSet, and one workload. Its label and its topology key are its own.
type roomCase struct {
	name     string
	nodes    []object
	daemon   object
	pod      object
	replicas int
}

func newRoomCase(n uint64) roomCase {
	d := newDice(n)
	c := roomCase{name: fmt.Sprint("r", n), replicas: pick(d, 1, 1, 1, 2, 3, 4), pod: sizedPod(d)}
	zone := "zone-" + c.name
	c.nodes = times(1+d.IntN(3), func(i int) object {
		labels := object{"case": c.name, "tier": pick(d, "a", "a", "b")}
		if d.chance(85) {
			labels[zone] = pick(d, "x", "y", "z")
		}
		node := object{"name": fmt.Sprint(c.name, "-", i), "role": "worker", "address": fmt.Sprint("192.0.2.", i+1), "labels": labels}
		node["allocatable"] = object{"cpu": pick(d, "1", "2", "4", "8"), "memory": pick(d, "2Gi", "4Gi", "16Gi"), "pods": pick(d, "2", "110", "110"), "nvidia.com/gpu": pick(d, "0", "1", "2")}
		node["taints"] = times(d.IntN(6)/5, func(int) object { return object{"key": "t", "effect": "NoSchedule"} })
		return node
	})
	port := []object{{"containerPort": 80, "hostPort": 80}}
	if d.chance(35) {
		agent := object{"name": "c", "image": "i", "resources": object{"requests": object{"cpu": pick(d, "250m", "1"), "memory": "1Gi"}}}
		if d.chance(15) {
			agent["ports"] = port
		}
		c.daemon = object{"containers": []object{agent}, "tolerations": []object{{"operator": "Exists"}}}
	}

	first := c.pod["containers"].([]object)[0]
	if d.chance(15) {
		first["ports"] = port
	}
	if d.chance(12) {
		first["resources"].(object)["limits"].(object)["nvidia.com/gpu"] = pick(d, 1, 2)
	}
	selector := object{"case": c.name}
	if d.chance(20) {
		selector["tier"] = "a"
	}
	c.pod["nodeSelector"] = selector
	own := object{"matchLabels": object{"app": c.name}}
	if d.chance(25) {
		term := object{"topologyKey": pick(d, corev1.LabelHostname, zone), "labelSelector": own}
		c.pod["affinity"] = object{pick(d, "podAntiAffinity", "podAntiAffinity", "podAffinity"): object{"requiredDuringSchedulingIgnoredDuringExecution": []object{term}}}
	}
	if d.chance(35) {
		constraint := object{"maxSkew": pick(d, 1, 1, 2), "topologyKey": pick(d, corev1.LabelHostname, zone), "whenUnsatisfiable": "DoNotSchedule", "labelSelector": own}
		constraint["minDomains"] = pick(d, 1, 1, 2, 3)
		constraint["nodeTaintsPolicy"] = pick(d, "Honor", "Ignore")
		if constraint["topologyKey"] == zone {
			constraint["nodeAffinityPolicy"] = pick(d, "Honor", "Ignore")
		}
		c.pod["topologySpreadConstraints"] = []object{constraint}
	}
	return c
}

func (c roomCase) diagnose(t *testing.T) (diag.List, string) {
	controller := object{"name": "controller", "role": "controller", "address": "192.0.2.100"}
	cluster := named("slipway/v1", "Cluster", object{"name": "c"}, object{"spec": object{"metal": object{"nodes": append(slices.Clone(c.nodes), controller)}}})
	documents := []object{cluster, runtimeClass(), workloadOf("StatefulSet", "default", c.name, c.pod, object{"replicas": c.replicas})}
	if c.daemon != nil {
		documents = append(documents, workloadOf("DaemonSet", "default", "agent", c.daemon, nil))
	}
	return diagnose(t, "c", documents...)
}

const roomPods = "/api/v1/namespaces/default/pods"

// createNodes also gives each node the pod of the DaemonSet.
func (c roomCase) createNodes(t *testing.T, cluster *testenv.Cluster) {
	for _, node := range c.nodes {
		labels := maps.Clone(node["labels"].(object))
		labels[corev1.LabelHostname] = node["name"]
		fields := object{"spec": object{"taints": node["taints"]}, "status": object{"capacity": node["allocatable"]}}
		create(t, cluster, "/api/v1/nodes", named("v1", "Node", object{"name": node["name"], "labels": labels}, fields))
		if c.daemon != nil {
			bound := maps.Clone(c.daemon)
			bound["nodeName"] = node["name"]
			create(t, cluster, roomPods, podOf("agent", bound))
		}
	}
}

// agreeOnRoom holds Slipway to the real scheduler: no error for pods that it places, and a finding for a single pod that it cannot.
func agreeOnRoom(t *testing.T, cluster *testenv.Cluster) {
	const batch = 50
	cluster.StartScheduler(t)
	total := caseCount(batch)
	var placed, single, several, severalFound int
	for start := 0; start < total; start += batch {
		cases := times(min(batch, total-start), func(i int) roomCase { return newRoomCase(*seed + uint64(start+i)) })
		pending := schedule(t, cluster, cases)
		for _, c := range cases {
			found, input := c.diagnose(t)
			switch {
			case pending[c.name] == 0:
				placed++
			case c.replicas == 1:
				single++
			default:
				several++
				if hasError(found) {
					severalFound++
				}
			}
			if pending[c.name] == 0 && hasError(found) || pending[c.name] > 0 && c.replicas == 1 && !hasError(found) {
				t.Errorf("the scheduler leaves %d pods of %s Pending, and Slipway says:\n%s\n%s", pending[c.name], c.name, found, input)
			}
		}
	}
	t.Logf("%d cases: %d placed, %d with a single pod that is not, and %d with several, of which %d got an error", total, placed, single, several, severalFound)
	if placed < total/10 || single < total/20 {
		t.Error("the cases are too much alike for the test to mean much")
	}
}

// schedule returns how many pods of each case the scheduler cannot place. It leaves the cluster empty.
func schedule(t *testing.T, cluster *testenv.Cluster, cases []roomCase) map[string]int {
	for _, c := range cases {
		c.createNodes(t, cluster)
	}
	// Once a pod is on a newer Node, the scheduler has seen all the others.
	last := cases[0].name + "-last"
	create(t, cluster, "/api/v1/nodes", named("v1", "Node", object{"name": last, "labels": object{"case": last}}, object{"status": object{"capacity": object{"pods": 1}}}))
	create(t, cluster, roomPods, podOf(last, object{"containers": []object{{"name": "c", "image": "i"}}, "nodeSelector": object{"case": last}}))
	eventually(t, func() bool {
		pending := unplaced(t, cluster)
		return pending != nil && len(pending) == 0
	})
	for _, c := range cases {
		for range c.replicas {
			create(t, cluster, roomPods, podOf(c.name, c.pod))
		}
	}
	var pending map[string]int
	eventually(t, func() bool {
		pending = unplaced(t, cluster)
		return pending != nil
	})
	cluster.Send(t, http.MethodDelete, roomPods+"?gracePeriodSeconds=0", "")
	cluster.Send(t, http.MethodDelete, "/api/v1/nodes", "")
	return pending
}

// unplaced counts the pods that the scheduler has refused, by their app. It returns nil while one is not judged.
func unplaced(t *testing.T, cluster *testenv.Cluster) map[string]int {
	var list corev1.PodList
	_, answer := cluster.Send(t, http.MethodGet, roomPods+"?fieldSelector=spec.nodeName=", "")
	if err := json.Unmarshal([]byte(answer), &list); err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, pod := range list.Items {
		if len(pod.Status.Conditions) == 0 {
			return nil
		}
		counts[pod.Labels["app"]]++
	}
	return counts
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the cluster did not get there in time")
		}
	}
}

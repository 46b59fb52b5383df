package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/testing/testenv"
)

const admissionAPI = "admissionregistration.k8s.io/v1"

// admissionCase is a namespace with some rules, and a Deployment that goes to it. A rule is nil where the case has none.
type admissionCase struct {
	name                                              string
	namespace, limits, quota, policy, binding, params object
	pod                                               object
	replicas                                          int
}

func newAdmissionCase(n uint64) admissionCase {
	d := newDice(n)
	c := admissionCase{name: fmt.Sprint("a", n), pod: sizedPod(d), replicas: 1 + d.IntN(3)}
	c.namespace = named("v1", "Namespace", object{"name": c.name, "labels": object{"tier": pick(d, "a", "b")}}, nil)
	own := object{"name": "rule", "namespace": c.name}
	if d.chance(55) {
		c.limits = named("v1", "LimitRange", own, object{"spec": object{"limits": []object{pick(d,
			object{"type": "Container", "default": object{"cpu": pick(d, "500m", "1"), "memory": "2Gi"}},
			object{"type": "Container", "defaultRequest": object{"cpu": "100m", "memory": "64Mi"}},
			object{"type": "Container", "min": object{"cpu": pick(d, "250m", "500m")}, "max": object{"memory": pick(d, "2Gi", "4Gi")}},
			object{"type": "Container", "max": object{"cpu": pick(d, "1", "2")}, "maxLimitRequestRatio": object{"cpu": "2"}},
			object{"type": "Pod", pick(d, "min", "max"): object{pick(d, "cpu", "memory"): pick(d, "1", "3", "3Gi")}},
		)}}})
	}
	if d.chance(50) {
		spec := object{"hard": pick(d,
			object{pick(d, "cpu", "requests.cpu", "limits.cpu"): pick(d, "2", "4", "8")},
			object{pick(d, "memory", "requests.memory", "limits.memory"): pick(d, "4Gi", "16Gi")},
			object{"pods": pick(d, "1", "2")},
		)}
		if d.chance(25) {
			spec["scopes"] = []string{pick(d, "NotBestEffort", "Terminating", "NotTerminating")}
		}
		c.quota = named("v1", "ResourceQuota", own, object{"spec": spec})
	}
	if d.chance(50) {
		c.addPolicy(d)
	}
	return c
}

func (c *admissionCase) addPolicy(d dice) {
	rule := object{"apiGroups": []string{"apps"}, "apiVersions": []string{"v1"}, "operations": []string{"CREATE"}, "resources": []string{"deployments"}}
	expressions := []string{"object.spec.replicas <= int(params.data.most)", "object.spec.strategy.rollingUpdate.maxSurge == '25%'", "object.metadata.labels.team != ''"}
	spec := "object.spec.template.spec"
	if d.chance(50) {
		rule["apiGroups"] = []string{""}
		rule["resources"] = []string{pick(d, "pods", "*", "services")}
		expressions = []string{"object.spec.enableServiceLinks == true", "object.metadata.namespace == request.namespace"}
		spec = "object.spec"
	}
	expressions = append(expressions,
		"variables.spec.containers.all(c, has(c.resources.requests) && 'cpu' in c.resources.requests)",
		"variables.spec.containers.all(c, quantity(c.resources.limits.memory).isLessThan(quantity('3Gi')))",
		"variables.spec.containers.all(c, c.imagePullPolicy == 'Always') && variables.spec.dnsPolicy == 'ClusterFirst'",
		"!has(variables.spec.initContainers) || size(variables.spec.initContainers) < int(params.data.most)",
		"variables.spec.?runtimeClassName.orValue('') == '' && namespaceObject.metadata.labels.tier == 'a'",
	)
	conditions := []object{{"name": "kind", "expression": "object.kind in ['Pod', 'Deployment']"}}
	if d.chance(25) {
		conditions = append(conditions, object{"name": "more", "expression": "size(" + spec + pick(d, ".containers) > 1", ".initContainers) > 0")})
	}
	c.policy = named(admissionAPI, "ValidatingAdmissionPolicy", object{"name": c.name}, object{"spec": object{
		"failurePolicy":    pick(d, "Fail", "Fail", "Ignore"),
		"paramKind":        object{"apiVersion": "v1", "kind": "ConfigMap"},
		"matchConstraints": object{"resourceRules": []object{rule}},
		"matchConditions":  conditions,
		"variables":        []object{{"name": "spec", "expression": spec}},
		"validations":      times(1+d.IntN(2), func(int) object { return object{"expression": pick(d, expressions...)} }),
	}})
	selector := object{"kubernetes.io/metadata.name": c.name}
	if d.chance(25) {
		selector["tier"] = "a"
	}
	c.binding = named(admissionAPI, "ValidatingAdmissionPolicyBinding", object{"name": c.name}, object{"spec": object{
		"policyName":        c.name,
		"validationActions": []string{pick(d, "Deny", "Deny", "Deny", "Warn")},
		"paramRef":          object{"name": "params", "parameterNotFoundAction": "Allow"},
		"matchResources":    object{"namespaceSelector": object{"matchLabels": selector}},
	}})
	c.params = named("v1", "ConfigMap", object{"name": "params", "namespace": c.name}, object{"data": object{"most": pick(d, "1", "2")}})
}

func (c admissionCase) deployment() object {
	return workloadOf("Deployment", c.name, "web", c.pod, object{"replicas": c.replicas})
}

func (c admissionCase) path(resource string) string {
	return "/api/v1/namespaces/" + c.name + "/" + resource
}

func (c admissionCase) createRules(t *testing.T, cluster *testenv.Cluster) {
	create(t, cluster, "/api/v1/namespaces", c.namespace)
	if c.limits != nil {
		create(t, cluster, c.path("limitranges"), c.limits)
	}
	if c.quota != nil {
		create(t, cluster, c.path("resourcequotas"), c.quota)
		// This is what the quota controller writes for an empty namespace.
		hard := c.quota["spec"].(object)["hard"].(object)
		used := object{}
		for name := range hard {
			used[name] = "0"
		}
		cluster.Send(t, http.MethodPatch, c.path("resourcequotas/rule/status"), toJSON(object{"status": object{"hard": hard, "used": used}}))
	}
	if c.policy != nil {
		create(t, cluster, c.path("configmaps"), c.params)
		create(t, cluster, "/apis/"+admissionAPI+"/validatingadmissionpolicies", c.policy)
		create(t, cluster, "/apis/"+admissionAPI+"/validatingadmissionpolicybindings", c.binding)
	}
}

// deploy makes the Deployment and its pods, and returns the server's first refusal, or "".
func (c admissionCase) deploy(t *testing.T, cluster *testenv.Cluster) string {
	status, answer := cluster.Send(t, http.MethodPost, "/apis/apps/v1/namespaces/"+c.name+"/deployments", toJSON(c.deployment()))
	for i := 0; i < c.replicas && status == http.StatusCreated; i++ {
		status, answer = cluster.Send(t, http.MethodPost, c.path("pods"), toJSON(podOf("web", c.pod)))
	}
	if status == http.StatusCreated {
		return ""
	}
	return answer
}

// awaitRules returns once the server enforces all the rules so far, by having it enforce a newer one of each kind.
func awaitRules(t *testing.T, cluster *testenv.Cluster) {
	last := admissionCase{name: "last"}
	last.addPolicy(newDice(0))
	last.namespace = named("v1", "Namespace", object{"name": last.name, "labels": object{"tier": "a"}}, nil)
	last.quota = named("v1", "ResourceQuota", object{"name": "rule"}, object{"spec": object{"hard": object{"secrets": "0"}}})
	rule := object{"apiGroups": []string{""}, "apiVersions": []string{"v1"}, "operations": []string{"CREATE"}, "resources": []string{"serviceaccounts"}}
	last.policy["spec"] = object{"paramKind": object{"apiVersion": "v1", "kind": "ConfigMap"}, "matchConstraints": object{"resourceRules": []object{rule}},
		"validations": []object{{"expression": "false", "message": "in force"}}}
	last.binding["spec"].(object)["validationActions"] = []string{"Deny"}
	last.createRules(t, cluster)
	for resource, refusal := range map[string]string{"secrets": "exceeded quota", "serviceaccounts": "in force"} {
		eventually(t, func() bool {
			_, answer := cluster.Send(t, http.MethodPost, last.path(resource)+"?dryRun=All", toJSON(object{"metadata": object{"name": "a"}}))
			return strings.Contains(answer, refusal)
		})
	}
}

// agreeOnAdmission holds Slipway to the real API server: an error exactly where that refuses the Deployment or one of its pods.
func agreeOnAdmission(t *testing.T, cluster *testenv.Cluster) {
	cases := times(caseCount(40), func(i int) admissionCase { return newAdmissionCase(*seed + uint64(i)) })
	for _, c := range cases {
		c.createRules(t, cluster)
	}
	awaitRules(t, cluster)
	refusals := map[string]int{}
	for _, c := range cases {
		documents := []object{runtimeClass(), c.namespace, c.limits, c.quota, c.policy, c.binding, c.params, c.deployment()}
		found, input := diagnose(t, "", slices.DeleteFunc(documents, func(o object) bool { return o == nil })...)
		refusal := c.deploy(t, cluster)
		if hasError(found) != (refusal != "") {
			t.Errorf("the server says %q, and Slipway:\n%s\n%s", refusal, found, input)
		}
		switch {
		case refusal == "":
			refusals["nothing"]++
		case strings.Contains(refusal, "ValidatingAdmissionPolicy"):
			refusals["a policy"]++
		case strings.Contains(refusal, "quota"):
			refusals["a quota"]++
		default:
			refusals["a LimitRange"]++
		}
	}
	t.Logf("%d cases, by what refuses them: %v", len(cases), refusals)
	if len(refusals) < 4 {
		t.Error("the cases are too much alike for the test to mean much")
	}
}

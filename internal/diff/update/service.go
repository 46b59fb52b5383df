package update

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const newService = "add a Service under a new name and move its clients there, or delete this one before you deploy"

// clusterIP returns the first address that a Service asks for, or "".
func clusterIP(service *kube.Object) string {
	spec := service.Defaulted.Get("spec")
	return cmp.Or(append([]string{spec.Get("clusterIP").Str()}, texts(spec.Get("clusterIPs"))...)...)
}

// StaysHeadless reports whether an update drops clusterIP: None, which the server then keeps.
func StaysHeadless(before, after *kube.Object) bool {
	spec := after.Defaulted.Get("spec")
	return after.Kind == "Service" && clusterIP(before) == "None" && clusterIP(after) == "" &&
		spec.Get("type").Str() == "ClusterIP" && !spec.Get("clusterIP").Is(tree.Unknown)
}

func (c *checker) service() {
	oldType := c.before("spec.type").Str()
	newType := c.after("spec.type").Str()
	if oldType == "" || newType == "" || oldType == "ExternalName" || newType == "ExternalName" {
		return
	}
	c.addresses(newType)
	if clusterIP(c.Old) != "None" && clusterIP(c.New) != "None" {
		c.families()
	}
	if oldType != "LoadBalancer" || newType != "LoadBalancer" {
		return
	}
	c.fix("spec.loadBalancerClass", newService)
	checksHealth := c.before("spec.externalTrafficPolicy").Str() == "Local" && c.after("spec.externalTrafficPolicy").Str() == "Local"
	if port, _ := c.after("spec.healthCheckNodePort").Int(); checksHealth && port != 0 {
		refusal := c.fix("spec.healthCheckNodePort", "leave it out, so that the Service keeps its port")
		if old, _ := c.before("spec.healthCheckNodePort").Int(); old == 0 {
			refusal.Doubt = "this is the port that it was given"
		}
	}
}

func (c *checker) addresses(newType string) {
	const problem = "spec.clusterIP cannot be changed"
	before := clusterIP(c.Old)
	after := clusterIP(c.New)
	differences := slices.Concat(c.at("spec.clusterIP"), c.at("spec.clusterIPs"))
	oldAll := texts(c.before("spec.clusterIPs"))
	newAll := texts(c.after("spec.clusterIPs"))
	switch {
	case before == "None" && after == "" && newType != "ClusterIP":
		c.refuse(c.at("spec.type"), "it keeps clusterIP: None, and a headless Service cannot become a "+newType, newService)
	case after == "":
	case before == "" && after != "None":
		c.refuse(differences, problem, newService).Doubt = "this is the address that it was given"
	case before != after, len(oldAll) == 2 && len(newAll) == 2 && oldAll[1] != newAll[1]:
		c.refuse(differences, problem, newService)
	}
}

func (c *checker) families() {
	const problem = "the first of spec.ipFamilies cannot be changed"
	before := texts(c.before("spec.ipFamilies"))
	after := texts(c.after("spec.ipFamilies"))
	switch {
	case len(after) == 0:
	case len(before) == 0 && after[0] == "IPv6":
		c.refuse(c.at("spec.ipFamilies"), problem, newService).Doubt = "IPv6 is the cluster's first family"
	case len(before) > 0 && before[0] != after[0]:
		c.refuse(c.at("spec.ipFamilies"), problem, newService)
	}
}

package kubelet

import (
	"cmp"
	"strconv"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/report"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const (
	maxLabel = 63
	// maxHostname is the longest that Linux takes.
	maxHostname = 64
	// A revision's hash is a number of 32 bits in decimal. It has fewer than 8 digits in one case of 400.
	shortHash = 8
	longHash  = 10
)

// checkDerivedNames checks the labels and host names that are made from a workload's name.
func (p pod) checkDerivedNames() {
	at := p.Defaulted.At("metadata", "name")
	if p.Kind == "StatefulSet" {
		const format = "%s: its name has %d characters, so the label controller-revision-hash of its pods %s the 63 that the API server takes"
		const hint = "keep a StatefulSet's name to 52 characters"
		switch room := maxLabel - len(p.Name) - 1; {
		case room < shortHash:
			p.fail(code.DerivedName, at, format, p, len(p.Name), "passes").Hint(hint)
		case room < longHash:
			p.log.Warn(code.DerivedName, at, format, p, len(p.Name), "mostly passes").Hint(hint)
		}
	}
	if p.spec.Get("setHostnameAsFQDN").True() {
		p.checkFullHostname()
	}
}

func (p pod) checkFullHostname() {
	host := cmp.Or(p.spec.Get("hostname").Str(), p.Name)
	subdomain := p.spec.Get("subdomain")
	if p.Kind == "StatefulSet" {
		replicas, _ := p.Defaulted.Get("spec", "replicas").Int()
		host = p.Name + "-" + strconv.FormatInt(max(replicas-1, 0), 10)
		subdomain = p.Defaulted.Get("spec", "serviceName")
	}
	if !subdomain.Is(tree.String) || subdomain.Text == "" || p.spec.HasUnknown() {
		return
	}
	name := host + "." + subdomain.Text + "." + p.Namespace + ".svc."
	add := p.log.Warn
	if len(name) >= maxHostname {
		add = p.fail // No cluster domain is short enough.
	}
	if name += "cluster.local"; len(name) > maxHostname {
		add(code.DerivedName, p.spec.At("setHostnameAsFQDN"), "%s: the host name %s has %d characters, and the kubelet takes %d", p, name, len(name), maxHostname).
			Hint("shorten the names, or remove setHostnameAsFQDN")
	}
}

// checkTemplateLabels checks the labels of a CronJob's Jobs and a StatefulSet's claims. The server looks at them only when those are made.
func checkTemplateLabels(o *kube.Object, log *report.Log) {
	spec := o.Defaulted.Get("spec")
	templates := spec.Get("volumeClaimTemplates").Elements()
	made := "claims"
	if o.Kind == "CronJob" {
		templates = []*tree.Node{spec.Get("jobTemplate")}
		made = "Jobs"
	}
	for _, template := range templates {
		for _, label := range template.Get("metadata", "labels").Entries() {
			if len(content.IsLabelKey(label.Key))+len(content.IsLabelValue(label.Value.Str())) > 0 {
				log.Error(code.DerivedName, label.Pos, "%s: the API server will refuse its %s, since %s=%s cannot be a label", field.Title(o.Defaulted), made, label.Key, label.Value.Str()).
					Hint("a key's name and a value are at most 63 letters, digits, -, _ and ., with a letter or digit at each end")
			}
		}
	}
}

package adopt

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/platform/azure/defaults"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// nested returns an answer in the API's shape. az aks show moves the properties to the top.
func nested(answer *tree.Node) *tree.Node {
	answer = answer.Without("apiVersion")
	if answer.Get("properties") != nil {
		return answer
	}
	top := append(arm.BodyFields(), "id", "name", "type", "systemData", "eTag", "etag")
	out := tree.NewMap(answer.Pos)
	properties := tree.NewMap(answer.Pos)
	for _, f := range answer.Fields {
		if slices.Contains(top, f.Key) {
			out.Put(f)
		} else {
			properties.Put(f)
		}
	}
	return out.Set("properties", properties)
}

// reader keeps what can be written of an answer.
type reader struct {
	version string
	log     *report.Log
}

// read returns a value without its nulls and read-only fields, and with keys as the schema spells them.
func (r reader) read(n *tree.Node, t *shape.Type, path string) *tree.Node {
	if !n.IsSet() {
		return nil
	}
	if !n.Is(tree.Map) || !t.Is(shape.Object) {
		return n.Rewrite(func(key string, child *tree.Node) *tree.Node { return r.read(child, t.Child(key), path) })
	}
	out := tree.NewMap(n.Pos)
	for _, f := range n.Fields {
		field := fieldFor(t, f.Key)
		name := strings.TrimPrefix(path+"."+f.Key, ".")
		if field != nil {
			name = strings.TrimPrefix(path+"."+field.Name, ".")
		}
		switch {
		case field == nil && f.Key == "resourceGroup":
			// az adds it beside every id.
		case field == nil && defaults.OfNewerVersions().Has(strings.TrimPrefix(name, "properties."), f.Value):
		case field == nil && f.Value.Any(saysSomething):
			r.log.Warn(code.AKSImport, f.Pos, "API version %s does not have %s, so it is left out", r.version, name).
				Hint("to keep it, add it to the Cluster, with an apiVersion and types that have it")
		case field != nil && !field.ReadOnly:
			out.Set(field.Name, r.read(f.Value, field.Type, name))
		}
	}
	return out
}

// fieldFor finds a field by az's spelling too: enableRbac for enableRBAC, scanInterval for scan-interval.
func fieldFor(t *shape.Type, key string) *shape.Field {
	if key == "typePropertiesType" {
		key = "type"
	}
	i := slices.IndexFunc(t.Fields, func(f shape.Field) bool {
		return strings.EqualFold(f.Name, key) || strings.EqualFold(strings.ReplaceAll(f.Name, "-", ""), key)
	})
	if i < 0 {
		return nil
	}
	return &t.Fields[i]
}

// saysSomething reports whether a value is a scalar other than false and "".
func saysSomething(n *tree.Node) bool {
	return n.IsScalar() && n.Text != "" && (!n.Is(tree.Bool) || n.True())
}

// withSecretVariables puts a !var in place of each secret. Azure returns none but a proxy's password, and keeps those that it is not sent.
func withSecretVariables(properties *tree.Node, log *report.Log) *tree.Node {
	hide := func(owner, key, variable string) {
		secret := properties.Get(owner, key)
		if secret == nil {
			return
		}
		tag := &tree.Node{Kind: tree.String, Tag: shape.TagVar, Text: variable, Pos: secret.Pos}
		properties = properties.Copy().Set(owner, properties.Get(owner).Copy().Set(key, tag))
		log.Warn(code.AKSImport, secret.Pos, "%s.%s holds a secret, so it becomes !var %s", owner, key, variable).Hint("give Terraform its value in TF_VAR_%s", variable)
	}
	hide("windowsProfile", "adminPassword", "windows_password")
	hide("servicePrincipalProfile", "secret", "service_principal_secret")
	hide("aadProfile", "serverAppSecret", "server_app_secret")
	if strings.Contains(properties.Get("httpProxyConfig", "httpProxy").Str(), "@") {
		hide("httpProxyConfig", "httpProxy", "http_proxy")
	}
	if strings.Contains(properties.Get("httpProxyConfig", "httpsProxy").Str(), "@") {
		hide("httpProxyConfig", "httpsProxy", "https_proxy")
	}
	return properties
}

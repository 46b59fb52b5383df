package compare

import (
	"encoding/base64"
	"reflect"
	"slices"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Objects compares two revisions of an object, with their defaults. schema is that of a custom resource, or nil.
func Objects(before, after *kube.Object, schema *tree.Node) []Difference {
	var goType reflect.Type
	if after.Typed != nil {
		goType = reflect.TypeOf(after.Typed).Elem()
	}
	found := slices.DeleteFunc(Typed(content(before), content(after), goType), isDerived)
	if len(found) == 0 || schema == nil {
		return found
	}
	return Trees(withDefaults(content(before), schema), withDefaults(content(after), schema))
}

// isDerived reports whether only a default differs, as imagePullPolicy does with an image's tag. A patch leaves that as it was.
func isDerived(d Difference) bool {
	return (d.Old == nil || d.Old.Defaulted) && (d.New == nil || d.New.Defaulted)
}

// content returns what an update can change.
func content(o *kube.Object) *tree.Node {
	n := o.Defaulted.Without("status")
	if metadata := n.Get("metadata"); metadata.Is(tree.Map) {
		metadata = metadata.Without("name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink")
		n.Set("metadata", metadata.Rewrite(withoutEmpty))
	}
	if o.Kind == "Secret" && o.Typed != nil {
		return n.Without("stringData").Set("data", SecretData(o))
	}
	if claims := n.Get("spec", "volumeClaimTemplates"); claims.Is(tree.List) && o.Typed != nil {
		// The server writes these two itself.
		claims = claims.Rewrite(func(_ string, claim *tree.Node) *tree.Node { return claim.Without("apiVersion", "kind") })
		n.Set("spec", n.Get("spec").Copy().Set("volumeClaimTemplates", claims))
	}
	return n
}

func withoutEmpty(_ string, n *tree.Node) *tree.Node {
	if (n.Is(tree.Map) || n.Is(tree.List)) && len(n.Fields)+len(n.Items) == 0 {
		return nil
	}
	return n
}

// SecretData returns a Secret's data in plain text, with its stringData over it.
func SecretData(secret *kube.Object) *tree.Node {
	encoded := secret.Defaulted.Get("data")
	plain := secret.Defaulted.Get("stringData")
	if encoded.Is(tree.Unknown) || plain.Is(tree.Unknown) {
		return tree.NewUnknown("", secret.Defaulted.Pos)
	}
	data := tree.NewMap(secret.Defaulted.At("data"))
	overridden := finderOf(plain)
	for _, f := range encoded.Entries() {
		if text, err := base64.StdEncoding.DecodeString(f.Value.Str()); err == nil && !f.Value.Is(tree.Unknown) {
			f.Value = tree.NewString(string(text), f.Value.Pos)
		}
		if overridden.find(0, f.Key) == nil {
			data.Fields = append(data.Fields, f)
		}
	}
	data.Fields = append(data.Fields, plain.Entries()...)
	return data
}

// withDefaults returns a custom resource, or a part of one, with the defaults of its schema.
func withDefaults(n, schema *tree.Node) *tree.Node {
	if schema == nil {
		return n
	}
	if n.Is(tree.List) {
		return n.Rewrite(func(_ string, item *tree.Node) *tree.Node { return withDefaults(item, schema.Get("items")) })
	}
	if !n.Is(tree.Map) {
		return n
	}
	n = n.Copy()
	for _, property := range schema.Get("properties").Entries() {
		if !n.Get(property.Key).IsSet() && property.Key != "status" {
			n.Set(property.Key, property.Value.Get("default"))
		}
	}
	return n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		if property := schema.Get("properties", key); property != nil {
			return withDefaults(child, property)
		}
		return withDefaults(child, schema.Get("additionalProperties"))
	})
}

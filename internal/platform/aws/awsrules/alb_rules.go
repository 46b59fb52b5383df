package awsrules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file has the annotations that hold JSON, in the form that the controller decodes (pkg/ingress/config_types.go).

type action struct {
	Type                                string
	TargetGroupARN, TargetGroupName     *string
	FixedResponseConfig, RedirectConfig *struct{ StatusCode string }
	ForwardConfig                       *struct{ TargetGroups []targetGroup }
}

type targetGroup struct {
	TargetGroupARN, TargetGroupName, ServiceName *string
	ServicePort                                  *json.RawMessage
	Weight                                       *int32
}

// fault returns what the controller refuses, as the end of a sentence, or "".
func (a action) fault() string {
	switch a.Type {
	case "fixed-response":
		if a.FixedResponseConfig == nil || a.FixedResponseConfig.StatusCode == "" {
			return "needs a fixedResponseConfig with a statusCode"
		}
	case "redirect":
		if a.RedirectConfig == nil || a.RedirectConfig.StatusCode == "" {
			return "needs a redirectConfig with a statusCode"
		}
		if code := a.RedirectConfig.StatusCode; code != "HTTP_301" && code != "HTTP_302" {
			return fmt.Sprintf("has the statusCode %q, and a redirect takes HTTP_301 or HTTP_302", code)
		}
	case "forward":
		return a.forwardFault()
	default:
		return fmt.Sprintf("has the type %q, and takes forward, redirect or fixed-response", a.Type)
	}
	return ""
}

func (a action) forwardFault() string {
	if hasGroup := a.TargetGroupARN != nil || a.TargetGroupName != nil; hasGroup == (a.ForwardConfig != nil) {
		return "needs either a forwardConfig or a targetGroupARN"
	}
	if a.ForwardConfig == nil {
		return ""
	}
	for _, group := range a.ForwardConfig.TargetGroups {
		switch hasGroup := group.TargetGroupARN != nil || group.TargetGroupName != nil; {
		case hasGroup == (group.ServiceName != nil):
			return "needs either a serviceName or a targetGroupARN in each target group"
		case group.ServiceName != nil && group.ServicePort == nil:
			return "needs a servicePort for the Service " + *group.ServiceName
		case group.Weight == nil && len(a.ForwardConfig.TargetGroups) > 1:
			return "has several target groups, so each needs a weight"
		}
	}
	return ""
}

type matchValues struct{ Values, RegexValues []string }

type condition struct {
	Field                                                 string
	HostHeaderConfig, HTTPHeaderConfig, PathPatternConfig *matchValues
	HTTPRequestMethodConfig, SourceIPConfig               *matchValues
	QueryStringConfig                                     *struct{ Values []struct{ Value string } }
}

func (c condition) fault() string {
	check := func(key string, config *matchValues) string {
		if config == nil {
			return fmt.Sprintf("has a condition on %s without its %s", c.Field, key)
		}
		if (len(config.Values) == 0) == (len(config.RegexValues) == 0) {
			return "needs either values or regexValues in its " + key
		}
		return ""
	}
	switch c.Field {
	case "host-header":
		return check("hostHeaderConfig", c.HostHeaderConfig)
	case "http-header":
		return check("httpHeaderConfig", c.HTTPHeaderConfig)
	case "path-pattern":
		return check("pathPatternConfig", c.PathPatternConfig)
	case "http-request-method":
		return check("httpRequestMethodConfig", c.HTTPRequestMethodConfig)
	case "source-ip":
		return check("sourceIPConfig", c.SourceIPConfig)
	case "query-string":
		isEmpty := func(pair struct{ Value string }) bool { return pair.Value == "" }
		if c.QueryStringConfig == nil || len(c.QueryStringConfig.Values) == 0 || slices.ContainsFunc(c.QueryStringConfig.Values, isEmpty) {
			return "needs a queryStringConfig with a value in each of its values"
		}
		return ""
	}
	fields := []string{"host-header", "http-header", "http-request-method", "path-pattern", "query-string", "source-ip"}
	return fmt.Sprintf("has a condition on %q, and takes %s", c.Field, display.Or(fields))
}

type transform struct {
	Type                                      string
	HostHeaderRewriteConfig, URLRewriteConfig *struct{ Rewrites []json.RawMessage }
}

func (t transform) fault() string {
	switch {
	case t.Type != "url-rewrite" && t.Type != "host-header-rewrite":
		return fmt.Sprintf("has the type %q, and takes url-rewrite or host-header-rewrite", t.Type)
	case t.Type == "url-rewrite" && (t.URLRewriteConfig == nil || len(t.URLRewriteConfig.Rewrites) == 0):
		return "needs a urlRewriteConfig with rewrites"
	case t.Type == "host-header-rewrite" && (t.HostHeaderRewriteConfig == nil || len(t.HostHeaderRewriteConfig.Rewrites) == 0):
		return "needs a hostHeaderRewriteConfig with rewrites"
	}
	return ""
}

type mutualTLS struct {
	Mode       string
	TrustStore *string
}

func (m mutualTLS) fault() string {
	switch {
	case m.Mode != "off" && m.Mode != "passthrough" && m.Mode != "verify":
		return fmt.Sprintf("has the mode %q, and takes off, passthrough or verify", m.Mode)
	case m.Mode == "verify" && m.TrustStore == nil:
		return "needs a trustStore for the mode verify"
	case m.Mode != "verify" && m.TrustStore != nil:
		return "takes a trustStore only for the mode verify"
	}
	return ""
}

type faulty interface{ fault() string }

// faultIn returns that of one JSON object.
func faultIn[T faulty](text string) string {
	var value T
	return cmp.Or(decodeFault(text, &value), value.fault())
}

// faultInList returns the first in a JSON list.
func faultInList[T faulty](text string) string {
	var list []T
	fault := decodeFault(text, &list)
	for _, item := range list {
		fault = cmp.Or(fault, item.fault())
	}
	return fault
}

func decodeFault(text string, into any) string {
	err := json.Unmarshal([]byte(text), into)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return ""
	case !isMistyped:
		return "is not valid JSON"
	case mistyped.Field == "" && mistyped.Type.Kind() == reflect.Slice:
		return "must be a JSON list"
	case mistyped.Field == "":
		return "has a JSON " + mistyped.Value + " where it takes an object"
	}
	field := mistyped.Field[strings.LastIndexByte(mistyped.Field, '.')+1:]
	return fmt.Sprintf("cannot have a JSON %s as its %s", mistyped.Value, strings.ToLower(field[:1])+field[1:])
}

// checkJSON checks actions, conditions and transforms. The controller parses only those that are named after a backend.
func (in ingress) checkJSON() {
	// byAction holds the names of the backends, and whether one of that name has the port use-annotation.
	byAction := map[string]bool{}
	for _, backend := range in.backends() {
		name := backend.Get("name").Text
		byAction[name] = byAction[name] || backend.Get("port", "name").Str() == "use-annotation"
	}
	for _, f := range in.node.Entries() {
		key, ours := strings.CutPrefix(f.Key, ALBPrefix)
		if !ours || !f.Value.Is(tree.String) {
			continue
		}
		kind, name, _ := strings.Cut(key, ".")
		isAction, isRead := byAction[name]
		var fault string
		switch kind {
		case "actions":
			fault = faultIn[action](f.Value.Text)
			isRead = isAction
		case "conditions":
			fault = faultInList[condition](f.Value.Text)
		case "transforms":
			fault = faultInList[transform](f.Value.Text)
		case "mutual-authentication":
			fault = faultInList[mutualTLS](f.Value.Text)
			isRead = in.listensForHTTPS()
		}
		s := in.settings
		if !isRead {
			s = s.asWarnings()
		}
		if fault != "" {
			s.fail(key, "%s %s", key, fault)
		}
	}
}

// checkAuthentication checks the annotations of a backend. A listener for HTTP ignores the identity provider.
func checkAuthentication(s settings, listensForHTTPS bool) {
	if !s.oneOf("auth-type", "none", "cognito", "oidc") {
		return
	}
	kind := s.get("auth-type").Text
	if !listensForHTTPS {
		s = s.asWarnings()
	}
	key := "auth-idp-" + kind
	if text, known := s.text(key); known && !json.Valid([]byte(text)) {
		s.fail(key, "%s is not valid JSON", key)
	}
	if kind != "none" && !s.has(key) {
		s.fail("auth-type", "the auth-type %s needs the annotation %s%s", kind, ALBPrefix, key)
	}
	s.oneOf("auth-on-unauthenticated-request", "authenticate", "allow", "deny")
}

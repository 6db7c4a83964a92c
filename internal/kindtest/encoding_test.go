package kindtest

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

type encoder struct {
	name   string
	encode func(any) ([]byte, error)
	decode func([]byte, any) error
}

var encoders = []encoder{
	{"json", json.Marshal, json.Unmarshal},
	{"gob", func(value any) ([]byte, error) {
		var out bytes.Buffer
		err := gob.NewEncoder(&out).Encode(value)
		return out.Bytes(), err
	}, func(data []byte, into any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(into) }},
}

// holder returns a struct{ N int; F T }, whose F is field.
func holder(field reflect.Value) reflect.Value {
	h := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "N", Type: reflect.TypeFor[int]()}, {Name: "F", Type: field.Type()}})).Elem()
	h.Field(0).SetInt(1)
	h.Field(1).Set(field)
	return h
}

// eachEncoding gives test a function that encodes one filter and decodes it into another: alone, and as a field of either sort.
func eachEncoding(t *testing.T, test func(t *testing.T, transfer func(from probed, into filter) error)) {
	for _, e := range encoders {
		for name, place := range map[string]func(reflect.Value) reflect.Value{"alone": nil, "pointer field": func(v reflect.Value) reflect.Value { return v }, "value field": reflect.Indirect} {
			t.Run(e.name+"/"+name, func(t *testing.T) {
				test(t, func(from probed, into filter) error {
					if place == nil {
						return e.decode(testkit.Must(e.encode(from)), into)
					}
					// Interface makes a copy that has no address, so methods with pointer receivers are out of reach.
					data, target := testkit.Must(e.encode(holder(place(reflect.ValueOf(from))).Interface())), holder(place(reflect.ValueOf(into)))
					err := e.decode(data, target.Addr().Interface())
					reflect.ValueOf(into).Elem().Set(reflect.Indirect(target.Field(1)))
					return err
				})
			})
		}
	}
}

func TestJSONAndGobRoundTrip(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		f := testkit.Must(k.build(400, 0.01, goldenKeys, goldenOptions...))
		want, forms := saved(f), []probed{f}
		if k.view != nil {
			forms = append(forms, testkit.Must(k.view(want)))
		}
		for _, from := range forms {
			if text := testkit.Must(json.Marshal(from)); string(text) != `"`+base64.StdEncoding.EncodeToString(want)+`"` {
				t.Errorf("%T in JSON: %.40s", from, text)
			}
			eachEncoding(t, func(t *testing.T, transfer func(probed, filter) error) {
				into := k.zero()
				if err := transfer(from, into); err != nil || hits(into, goldenKeys) != 400 || !bytes.Equal(saved(into), want) {
					t.Errorf("%T: keys are absent, or the bytes differ: %v", from, err)
				}
			})
		}
	})
}

func TestJSONAndGobNeedTheSecret(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		keyed := func(secret byte, keys [][]byte) filter {
			return testkit.Must(k.build(400, 0.01, keys, blocked.WithSecret([16]byte{secret})))
		}
		eachEncoding(t, func(t *testing.T, transfer func(probed, filter) error) {
			from, into := keyed(1, goldenKeys), keyed(1, nil)
			if err := transfer(from, into); err != nil || hits(into, goldenKeys) != 400 {
				t.Errorf("keys are absent: %v", err)
			}
			for _, into := range []filter{k.zero(), keyed(2, nil)} {
				if err := transfer(from, into); !errors.Is(err, blocked.ErrSecret) {
					t.Errorf("a wrong or missing secret: %v", err)
				}
			}
		})
	})
}

func TestZeroFiltersInAStruct(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		types := []reflect.Type{reflect.TypeOf(k.zero()).Elem()}
		if k.view != nil {
			types = append(types, reflect.TypeOf(testkit.Must(k.view(k.golden()))).Elem())
		}
		for _, each := range types {
			h := holder(reflect.Zero(each))
			for _, value := range []any{h.Interface(), h.Addr().Interface(), holder(reflect.New(each)).Interface()} {
				if text, err := json.Marshal(value); err != nil || string(text) != `{"N":1,"F":{}}` {
					t.Errorf("%v: %s, %v", each, text, err)
				}
			}
		}
		for _, e := range encoders {
			h := holder(reflect.Zero(types[0]))
			if err := e.decode(testkit.Must(e.encode(h.Interface())), h.Addr().Interface()); err != nil || !h.Field(1).IsZero() {
				t.Errorf("%s: it is no longer zero: %v", e.name, err)
			}
		}
	})
}

func TestJSONThatHoldsNoFilter(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		f := testkit.Must(k.build(400, 0.01, goldenKeys))
		before, text := saved(f), string(testkit.Must(f.MarshalJSON()))
		for given, want := range map[string]error{
			`{}`: nil, "{\n\t}": nil, `null`: nil,
			strings.ReplaceAll(text, "/", `\/`): nil, // as some encoders write it
			`{"a":1}`:                           blocked.ErrNotFilter, `[137]`: blocked.ErrNotFilter, `7`: blocked.ErrNotFilter, `"*"`: blocked.ErrNotFilter,
			`""`: blocked.ErrTruncated, text[:1+4*50] + `"`: blocked.ErrTruncated,
		} {
			if err := json.Unmarshal([]byte(given), f); !errors.Is(err, want) || !bytes.Equal(saved(f), before) {
				t.Errorf("%.20q: the filter changed, or the error is %v", given, err)
			}
		}
	})
}

// The first release wrote v1-gob.bin, from the golden files: never write it again.
func TestReleasedGobDecodes(t *testing.T) {
	state := struct {
		Blocked            *blocked.Filter
		ByValue            blocked.Filter
		Concurrent         *blocked.Concurrent
		Scalable           *scalable.Filter
		ScalableConcurrent *scalable.Concurrent
		Window             *window.Filter
		Counting           *counting.Filter
		Fuse               *fuse.Filter
		Cuckoo             *cuckoo.Filter
		Quotient           *quotient.Filter
	}{Window: testkit.Must(newWindow(0, 0.5))}
	if err := gob.NewDecoder(bytes.NewReader(testkit.Must(os.ReadFile(filepath.Join("testdata", "v1-gob.bin"))))).Decode(&state); err != nil {
		t.Fatal(err)
	}
	for name, filters := range map[string][]filter{
		"blocked": {state.Blocked, &state.ByValue, state.Concurrent}, "scalable": {state.Scalable, state.ScalableConcurrent},
		"window": {state.Window}, "counting": {state.Counting}, "fuse": {state.Fuse}, "cuckoo": {state.Cuckoo}, "quotient": {state.Quotient},
	} {
		for _, f := range filters {
			if !bytes.Equal(saved(f), kind{name: name}.golden()) {
				t.Errorf("%T differs from its golden file", f)
			}
		}
	}
}

func FuzzJSON(f *testing.F) {
	for i, k := range types {
		for _, text := range []string{string(testkit.Must(testkit.Must(k.build(3, 0.5, goldenKeys[:3])).MarshalJSON())), `{ }`, `null`, `"\u0069Q=="`, `{"":[]}`} {
			f.Add(uint8(i), []byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text []byte) {
		into := testkit.Must(types[int(which)%len(types)].build(3, 0.5, goldenKeys[:1]))
		before := saved(into)
		switch err := into.UnmarshalJSON(text); {
		case err == nil && !json.Valid(text):
			t.Fatal("it accepts what is not JSON")
		case (err != nil || !bytes.Contains(text, []byte(`"`))) && !bytes.Equal(saved(into), before):
			t.Fatalf("the filter changed, though none was loaded: %v", err)
		}
		if err := into.UnmarshalJSON(testkit.Must(into.MarshalJSON())); err != nil {
			t.Fatalf("what it saves does not load: %v", err)
		}
	})
}

func TestMappedLoadsItsOwnJSON(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		if k.open == nil {
			return
		}
		m := testkit.Must(k.open(k.goldenPath()))
		text := testkit.Must(json.Marshal(m))
		if err := m.Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := json.Marshal(m); !errors.Is(err, blocked.ErrInvalid) {
			t.Errorf("a closed filter: %v", err)
		}
		if err := json.Unmarshal(text, m); err != nil || hits(m, goldenKeys) != len(goldenKeys) || m.Close() != nil {
			t.Errorf("keys are absent, or %v", err)
		}
	})
}

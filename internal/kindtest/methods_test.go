package kindtest

import (
	"bytes"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/ribbon"
)

// exactRate is so low that these tests meet no false positive, and a map can say what each answer must be.
const exactRate = 1e-6

var keyMethodName = regexp.MustCompile(`^(Contains|Count|Add|TryAdd|TestAndAdd|TryTestAndAdd|Remove)(|String|Uint64|Hash)(|Batch)$`)

// keyMethod is a method that takes keys. They are found by reflection, so that none is left out.
type keyMethod struct{ verb, form, batch string }

func (m keyMethod) name() string { return m.verb + m.form + m.batch }

func eachKeyMethod(t *testing.T, of hasher, test func(*testing.T, keyMethod)) {
	methods, found := reflect.TypeOf(of), 0
	for i := range methods.NumMethod() {
		if parts := keyMethodName.FindStringSubmatch(methods.Method(i).Name); parts != nil {
			found++
			t.Run(parts[0], func(t *testing.T) { test(t, keyMethod{parts[1], parts[2], parts[3]}) })
		}
	}
	if found < 8 {
		t.Fatalf("only %d methods take keys", found)
	}
}

// outcome is what the calls returned: an answer for each key before the first error, if the verb gives answers. True is 1.
type outcome struct {
	answers []int
	done    int
	err     error
}

func (m keyMethod) call(t *testing.T, f hasher, values []uint64) (o outcome) {
	keys, hashes := make([][]byte, len(values)), make([]uint64, len(values))
	for i, value := range values {
		keys[i] = le.AppendUint64(nil, value)
		hashes[i] = f.Hash(keys[i])
		if f.HashUint64(value) != hashes[i] || f.HashString(string(keys[i])) != hashes[i] {
			t.Fatalf("the forms of key %d have different hashes", value)
		}
	}
	list := map[string]reflect.Value{
		"": reflect.ValueOf(keys), "String": reflect.ValueOf(testkit.Strings(keys)), "Uint64": reflect.ValueOf(values), "Hash": reflect.ValueOf(hashes),
	}[m.form]
	method := reflect.ValueOf(f).MethodByName(m.name())
	if m.batch != "" {
		return callBatch(t, method, list)
	}
	for ; o.done < len(values); o.done++ {
		for _, result := range slices.Backward(method.Call([]reflect.Value{list.Index(o.done)})) {
			switch result := result.Interface().(type) {
			case error:
				o.err = result
				return o
			case bool:
				o.answers = append(o.answers, keyhash.OneIf(result))
			case int:
				o.answers = append(o.answers, result)
			}
		}
	}
	return o
}

func callBatch(t *testing.T, method, list reflect.Value) outcome {
	o, args := outcome{done: list.Len()}, []reflect.Value{list}
	var found []bool
	if method.Type().NumIn() == 2 {
		found = make([]bool, list.Len())
		for i := range found {
			found[i] = i%2 == 0 // so that an answer which is not set shows
		}
		args = append(args, reflect.ValueOf(found))
	}
	results, trues := method.Call(args), 0
	if len(results) == 2 {
		o.done = int(results[0].Int())
		o.err, _ = results[1].Interface().(error)
	}
	for _, answer := range found[:min(len(found), o.done)] {
		o.answers, trues = append(o.answers, keyhash.OneIf(answer)), trues+keyhash.OneIf(answer)
	}
	if len(results) == 1 && int(results[0].Int()) != trues {
		t.Errorf("it returns %d, and %d answers are true", results[0].Int(), trues)
	}
	return o
}

// expect returns the answers of an exact multiset, and changes it as the verb does.
func (m keyMethod) expect(copies map[uint64]int, values []uint64) (answers []int) {
	for _, value := range values {
		switch m.verb {
		case "Count":
			answers = append(answers, copies[value])
		case "Contains", "TestAndAdd", "TryTestAndAdd", "Remove":
			answers = append(answers, min(1, copies[value]))
		}
		switch m.verb {
		case "Add", "TryAdd", "TestAndAdd", "TryTestAndAdd":
			copies[value]++
		case "Remove":
			copies[value] = max(0, copies[value]-1)
		}
	}
	return answers
}

func TestEveryMethodThatTakesKeys(t *testing.T) {
	// The filter starts with keys 0 to 299. The calls give it 200 to 499, and then 250 to 349 again.
	all, keys := integers(0, 600)
	given := slices.Concat(all[200:500], all[250:350])
	eachType(t, func(t *testing.T, k kind) {
		build := func() filter { return testkit.Must(k.build(2000, exactRate, keys[:300], blocked.WithSeed(3))) }
		eachKeyMethod(t, build(), func(t *testing.T, m keyMethod) {
			f, twin, copies := build(), build(), map[uint64]int{}
			keyMethod{verb: "Add"}.expect(copies, all[:300])
			if got := m.call(t, f, given); got.err != nil || got.done != len(given) || !slices.Equal(got.answers, m.expect(copies, given)) {
				t.Errorf("wrong results: %+v", got)
			}
			for _, value := range all {
				if f.ContainsUint64(value) != (copies[value] > 0) {
					t.Fatalf("key %d has %d copies, and the filter disagrees", value, copies[value])
				}
			}
			keyMethod{m.verb, "Hash", ""}.call(t, twin, given)
			if !bytes.Equal(saved(f), saved(twin)) {
				t.Error("it leaves other bytes than the hash form does")
			}
		})
	})
}

func TestEveryMethodOfTheFuseBuilder(t *testing.T) {
	values, keys := integers(0, 600)
	want := saved(testkit.Must(fuse.Build(keys, 0.01, blocked.WithSeed(3))))
	eachKeyMethod(t, new(fuse.Builder), func(t *testing.T, m keyMethod) {
		b := testkit.Must(fuse.NewBuilder(0.01, blocked.WithSeed(3)))
		m.call(t, b, values)
		if f := testkit.Must(b.Finish()); hits(f, keys) != len(keys) || !bytes.Equal(saved(f), want) {
			t.Error("a key is absent, or the bytes differ")
		}
	})
}

func TestEveryMethodOfTheRibbonBuilder(t *testing.T) {
	values, keys := integers(0, 600)
	want := saved(testkit.Must(ribbon.Build(keys, 0.01, blocked.WithSeed(3))))
	eachKeyMethod(t, new(ribbon.Builder), func(t *testing.T, m keyMethod) {
		b := testkit.Must(ribbon.NewBuilder(0.01, blocked.WithSeed(3)))
		m.call(t, b, values)
		if !bytes.Equal(saved(testkit.Must(b.Finish())), want) {
			t.Error("the bytes differ")
		}
	})
}

func TestEveryAddStopsWhereTheFilterIsFull(t *testing.T) {
	values, keys := integers(0, 3000)
	for _, k := range kinds {
		if k.name != "cuckoo" && k.name != "quotient" {
			continue
		}
		t.Run(k.name, func(t *testing.T) {
			build := func() filter { return testkit.Must(k.build(300, exactRate, nil)) }
			want := keyMethod{"TryAdd", "Hash", ""}.call(t, build(), values).done
			eachKeyMethod(t, build(), func(t *testing.T, m keyMethod) {
				f := build()
				if m.verb != "TryAdd" && m.verb != "TryTestAndAdd" {
					return
				}
				if got := m.call(t, f, values); !errors.Is(got.err, blocked.ErrFull) || got.done != want || hits(f, keys[:want]) != want || hits(f, keys[want:]) != 0 {
					t.Errorf("%d keys went in, want %d: %v", got.done, want, got.err)
				}
			})
		})
	}
}

func TestIgnoreCaseFoldsIntegers(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		if f := testkit.Must(k.build(10, 0.01, nil, blocked.WithIgnoreCase())); f.HashUint64(65) != f.HashUint64(97) || f.HashUint64(65) == f.HashUint64(66) {
			t.Error("65 is not the same key as 97 alone")
		}
	})
}

// ContainsString has a path of its own for some lengths.
func TestKeysOfEveryLength(t *testing.T) {
	var keys [][]byte
	for n := range 40 {
		keys = append(keys, []byte("abcdefghijklmnopqrstuvwxyz0123456789ABCD")[:n])
	}
	eachType(t, func(t *testing.T, k kind) {
		f := testkit.Must(k.build(2000, exactRate, keys, blocked.WithSeed(3)))
		for _, key := range keys {
			if !f.Contains(key) || f.ContainsString(string(key)+"!") {
				t.Errorf("a wrong answer at length %d", len(key))
			}
		}
	})
}

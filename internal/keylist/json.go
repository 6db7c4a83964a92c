package keylist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"
)

// maxCommas bounds the memory of a parsed line, which is about a hundred bytes for each value.
const maxCommas = 1 << 20

var (
	errNotJSON   = fmt.Errorf("the line is not one whole JSON value, or is nested more than %d deep", fastjson.MaxDepth)
	errLargeJSON = errors.New("the line of JSON has more than the limit of a million commas; jq -c '.[]' puts each item of a list on a line of its own")
)

func parseJSON(parser *fastjson.Parser, line []byte) (*fastjson.Value, error) {
	if len(line) > maxCommas && bytes.Count(line, []byte(",")) > maxCommas {
		return nil, errLargeJSON
	}
	root, err := parser.ParseBytes(line)
	if err != nil {
		return nil, errNotJSON // its own error would quote the line
	}
	return root, nil
}

func (p *parser) takeJSON(line []byte) {
	parser := p.json
	if parser == nil || len(line) > chunkSize {
		parser = new(fastjson.Parser)
	}
	if len(line) <= chunkSize { // the memory of a long line is not kept
		p.json = parser
	}
	root, err := parseJSON(parser, line)
	switch {
	case err == nil:
		if !p.takeField(root, p.Field) {
			p.note(missingField)
		}
	case !isFilled(line):
		p.note(emptyLine)
	case p.Use == Records:
		p.note(notJSON)
	default:
		p.err = err
	}
}

// takeField takes the keys at a path below v, and reports whether anything is there.
// A name may have dots in it. A list stands for each of its items, unless the path gives an index.
func (p *parser) takeField(v *fastjson.Value, path string) bool {
	switch kind := v.Type(); {
	case kind == fastjson.TypeArray:
		return p.takeItems(v.GetArray(), path)
	case kind == fastjson.TypeObject && path != "":
		object := v.GetObject()
		for i := 1; i < len(path)-1; i++ {
			if path[i] != '.' {
				continue
			}
			if child := object.Get(path[:i]); child != nil && p.takeField(child, path[i+1:]) {
				return true
			}
		}
		child := object.Get(path)
		return child != nil && p.takeField(child, "")
	case kind == fastjson.TypeNull || path != "":
		return false
	case kind == fastjson.TypeObject:
		p.note(compoundField)
		return true
	}
	start := len(p.cells)
	if v.Type() == fastjson.TypeString {
		p.cells = append(p.cells, v.GetStringBytes()...)
	} else {
		p.cells = v.MarshalTo(p.cells) // a number as it was written
	}
	if p.err == nil {
		p.take(p.cells[start:], emptyField)
	}
	return true
}

func (p *parser) takeItems(items []*fastjson.Value, path string) bool {
	name, rest, _ := strings.Cut(path, ".")
	if name != "" && name[0]-'0' <= 9 {
		if index, err := strconv.Atoi(name); err == nil {
			return index < len(items) && p.takeField(items[index], rest)
		}
	}
	if p.Use == Records { // a record has one key
		p.note(compoundField)
		return true
	}
	lacking := 0
	for _, item := range items {
		if !p.takeField(item, path) {
			lacking++
		}
	}
	if lacking > 0 && lacking < len(items) {
		p.note(missingField)
	}
	return lacking < len(items)
}

// fieldList names the paths to the keys in the first lines of a sample.
func (s *sample) fieldList() string {
	const most = 30
	var paths []string
	var walk func(v *fastjson.Value, path string)
	walk = func(v *fastjson.Value, path string) {
		switch v.Type() {
		case fastjson.TypeObject:
			v.GetObject().Visit(func(name []byte, child *fastjson.Value) { walk(child, path+"."+string(name)) })
		case fastjson.TypeArray:
			for _, item := range v.GetArray() {
				walk(item, path)
			}
		default:
			if quoted := fmt.Sprintf("%.60q", strings.TrimPrefix(path, ".")); len(paths) < most && path != "" && !slices.Contains(paths, quoted) {
				paths = append(paths, quoted)
			}
		}
	}
	for _, line := range s.lines[:min(len(s.lines), 10)] {
		if root, err := parseJSON(new(fastjson.Parser), line); err == nil {
			walk(root, "")
		}
	}
	return strings.Join(paths, ", ")
}

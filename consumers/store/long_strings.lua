#!lua flags=no-writes
-- Each string that is longer than ARGV[1] bytes, and nil for the others.

local strings = {}
for place, key in ipairs(KEYS) do
  strings[place] = redis.call('STRLEN', key) > tonumber(ARGV[1]) and redis.call('GET', key)
end
return strings

#!lua flags=no-writes
-- Reads each key whole, all at one instant. ARGV names each key's type. Works on a full Redis too.

local replies = {}
for place, key in ipairs(KEYS) do
  if ARGV[place] == 'hash' then
    replies[place] = redis.call('HGETALL', key)
  elseif ARGV[place] == 'list' then
    replies[place] = redis.call('LRANGE', key, 0, -1)
  else
    replies[place] = redis.call('GET', key)
  end
end
return replies

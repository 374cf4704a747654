#!lua flags=allow-oom
-- ARGV has an old and a new start for each string. What was appended since the old one was read is kept.

for place, key in ipairs(KEYS) do
  local stored, old, new = redis.call('GET', key), ARGV[2 * place - 1], ARGV[2 * place]
  if stored and stored:sub(1, #old) == old then
    redis.call('SET', key, new .. stored:sub(#old + 1))
  end
end

#!lua flags=allow-oom
-- Rewrites each long sketch with only the highest entry of each register. See authors.py.

local longest, values = tonumber(ARGV[1]), tonumber(ARGV[2])

for _, key in ipairs(KEYS) do
  if redis.call('STRLEN', key) > longest then
    local sketch, highest, kept = redis.call('GET', key), {}, {}
    for place = 1, #sketch, 2 do
      local low, high = string.byte(sketch, place, place + 1)
      local entry = low + 256 * high
      local register = (entry - entry % values) / values + 1
      if entry > (highest[register] or 0) then
        highest[register] = entry
      end
    end
    for _, entry in pairs(highest) do
      kept[#kept + 1] = struct.pack('<H', entry)
    end
    redis.call('SET', key, table.concat(kept))
  end
end

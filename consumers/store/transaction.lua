#!lua
-- Checks every expectation, then applies every write; or changes nothing. See transaction.py.
-- Redis never rolls a script back, so whatever can fail is tried before the first write.

local plan = cjson.decode(ARGV[1])

local TYPE_NEEDED = {
  APPEND = 'string', HDEL = 'hash', HINCRBY = 'hash', HSET = 'hash', HSETNX = 'hash', LPUSH = 'list',
  LTRIM = 'list', RPUSH = 'list', XADD = 'stream', ZADD = 'zset', ZREM = 'zset',
}

for _, expected in ipairs(plan.expectations) do
  local value, command, key = unpack(expected)
  if (redis.call(command, KEYS[key], unpack(expected, 4)) or cjson.null) ~= value then
    return 0
  end
end

local commands = plan.writes
for _, command in ipairs(commands) do
  command[2] = KEYS[command[2]]
  for place = 3, #command do
    if type(command[place]) == 'table' then
      command[place] = ARGV[command[place][1]]
    end
  end
  local needed = TYPE_NEEDED[command[1]]
  local found = needed and redis.call('TYPE', command[2]).ok
  if found ~= needed and found ~= 'none' then
    return redis.error_reply('WRONGTYPE ' .. command[2] .. ' holds a ' .. found .. ', not a ' .. needed)
  end
end

for _, sum in ipairs(plan.sums) do
  local key, fields, vectors = KEYS[sum[1]], sum[2], sum[3]
  local stored = redis.call('HMGET', key, unpack(fields))
  local command = {'HSET', key}
  for row, vector in ipairs(vectors) do
    if stored[row] then
      for column, count in ipairs(cjson.decode(stored[row])) do
        vector[column] = vector[column] + count
      end
    end
    command[2 * row + 1] = fields[row]
    command[2 * row + 2] = string.format('[%d' .. string.rep(',%d', #vector - 1) .. ']', unpack(vector))
  end
  commands[#commands + 1] = command
end

-- Permission for the keys was checked when they were declared.
local permitted = {}
for _, command in ipairs(commands) do
  permitted[command[1]] = permitted[command[1]] or redis.acl_check_cmd(unpack(command))
  if not permitted[command[1]] then
    return redis.error_reply('NOPERM this user may not run ' .. command[1])
  end
end

for _, command in ipairs(commands) do
  redis.call(unpack(command))
end
return 1

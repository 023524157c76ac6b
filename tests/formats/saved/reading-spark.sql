CASE
  /* discount: 15% is 15 */
  /* Cells that the model does not accept */
  WHEN `discount` NOT IN (-999) AND ((`discount` * 0 <> 0 AND NOT ISNAN(`discount`)) OR (ABS(CAST(`discount` AS DOUBLE)) >= 9007199254740992 AND (CAST(`discount` AS DOUBLE) >= 9223372036854775808 AND `discount` - 1 <> `discount` OR ABS(CAST(`discount` AS DOUBLE)) < 9223372036854775808 AND TRY_CAST(`discount` AS BIGINT) <> TRY_CAST(CAST(`discount` AS DOUBLE) AS BIGINT)))) THEN NULL
  WHEN (`mass` * 0 <> 0 AND NOT ISNAN(`mass`)) OR (ABS(CAST(`mass` AS DOUBLE)) >= 9007199254740992 AND (CAST(`mass` AS DOUBLE) >= 9223372036854775808 AND `mass` - 1 <> `mass` OR ABS(CAST(`mass` AS DOUBLE)) < 9223372036854775808 AND TRY_CAST(`mass` AS BIGINT) <> TRY_CAST(CAST(`mass` AS DOUBLE) AS BIGINT))) THEN NULL
  WHEN `day` IS NULL OR CAST(`day` AS DATE) NOT BETWEEN CAST('0001-01-01' AS DATE) AND CAST('9999-12-31' AS DATE) THEN NULL
  /* The decision */
  WHEN `discount` NOT IN (-999) AND `discount` > 20 AND NOT ISNAN(`discount`) AND (`mass` <= 5 OR `mass` IS NULL OR ISNAN(`mass`)) AND CAST(`day` AS DATE) >= CAST('2024-03-01' AS DATE) AND STRING(BINARY(`gene`)) = 'Aa' THEN 'yes'
  ELSE 'no'
END

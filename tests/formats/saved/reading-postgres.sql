CASE
  /* discount: 15% is 15 */
  /* Cells that the model does not accept */
  WHEN "discount" NOT IN (-999) AND (("discount" * 0 <> 0 AND "discount" <> 'NaN'::float8) OR (ABS(CAST("discount" AS DOUBLE PRECISION)) >= 9007199254740992 AND (CAST("discount" AS DOUBLE PRECISION) >= 9223372036854775808 AND "discount" - 1 <> "discount" OR ABS(CAST("discount" AS DOUBLE PRECISION)) < 9223372036854775808 AND CAST("discount" AS BIGINT) <> CAST(CAST("discount" AS DOUBLE PRECISION) AS BIGINT)))) THEN NULL
  WHEN ("mass" * 0 <> 0 AND "mass" <> 'NaN'::float8) OR (ABS(CAST("mass" AS DOUBLE PRECISION)) >= 9007199254740992 AND (CAST("mass" AS DOUBLE PRECISION) >= 9223372036854775808 AND "mass" - 1 <> "mass" OR ABS(CAST("mass" AS DOUBLE PRECISION)) < 9223372036854775808 AND CAST("mass" AS BIGINT) <> CAST(CAST("mass" AS DOUBLE PRECISION) AS BIGINT))) THEN NULL
  WHEN "day" IS NULL OR CAST("day" AS DATE) NOT BETWEEN CAST('0001-01-01' AS DATE) AND CAST('9999-12-31' AS DATE) THEN NULL
  /* The decision */
  WHEN "discount" NOT IN (-999) AND "discount" > 20 AND "discount" <> 'NaN'::float8 AND ("mass" <= 5 OR "mass" IS NULL OR "mass" = 'NaN'::float8) AND CAST("day" AS DATE) >= CAST('2024-03-01' AS DATE) AND "gene"::text COLLATE "C" = 'Aa' THEN 'yes'
  ELSE 'no'
END
